// Quickselect for `partition` and `argpartition`, with no branch on the data in its inner loop.
#include "order.h"

enum { MOST_SAMPLES = 255, FEW = 6 };

template <class Item> INLINE void swap(Item &a, Item &b) {
  const Item was = a;
  a = b, b = was;
}

// What is moved is either the numbers themselves, or their places in a row.
template <class Type> struct Values {
  using Number = Type;
  using Item = Type;
  Number operator()(Item item) const { return item; }
};

template <class Type> struct Places {
  using Number = Type;
  using Item = intptr_t;
  const Number *row;
  Number operator()(Item place) const { return row[place]; }
};

// Moves the items that pass to the front, and gives their end.
template <class Item, class Test> OUTLINE Item *split(Item *first, Item *end, Test passes) {
  Item *front = first;
  _Pragma("clang loop unroll_count(4)") for (; first != end; first++) {
    const Item item = *first;
    const bool is_front = passes(item);
    *first = *front, *front = item;
    front += is_front;
  }
  return front;
}

// The same for the few numbers that lie beyond a bound, which go to the front or to the back. Each
// item that it has not reached must be as NumPy gave it. Gives how many there are.
template <bool is_low, class Number, class Item>
OUTLINE int pick_out(const Number *row, Item *items, int count, Number bound) {
  typedef Number Numbers __attribute__((vector_size(16), aligned(1)));
  constexpr int RUN = 64 / sizeof(Number);
  int found = 0;
  for (int done = 0; done < count; done += RUN) {
    if (done + RUN <= count) {
      const Numbers *run = (const Numbers *)(row + (is_low ? done : count - done - RUN));
      Vector hits = ZEROS;
      UNROLLED for (int v = 0; v < 4; v++) hits |=
          (Vector)(is_low ? run[v] < bound : run[v] > bound);
      if (!any(hits)) continue;
    }
    ROLLED for (int i = done; i < MIN(done + RUN, count); i++) {
      const int from = is_low ? i : count - 1 - i, to = is_low ? found : count - 1 - found;
      const bool is_beyond = is_low ? row[from] < bound : row[from] > bound;
      swap(items[from], items[to]);
      found += is_beyond;
    }
  }
  return found;
}

template <class Of> struct Selection {
  using Item = typename Of::Item;
  using Number = typename Of::Number;
  Of value;
  Item *items;

  // A number close to the one wanted, and a little nearer the middle. So the wanted one ends up in
  // the smaller part, and near its edge (Floyd and Rivest).
  __attribute__((noinline)) Number pivot(int first, int end, int wanted) const {
    const int count = end - first;
    if (count < 200) {
      const Number a = value(items[first]), b = value(items[first + count / 2]),
                   c = value(items[end - 1]);
      const int choice = (a < b) == (b < c) ? count / 2 : (a < b) == (a < c) ? count - 1 : 0;
      return value(items[first + choice]);
    }
    Number samples[MOST_SAMPLES];
    const int taken = MIN(int(__builtin_sqrtf(count)) / 2 | 1, MOST_SAMPLES), gap = count / taken;
    // Uneven steps, so that no period in the data, such as an image's width, fools them.
    ROLLED for (int i = 0; i < taken; i++) {
      samples[i] = value(items[first + i * gap + (i * 2654435761u >> 8) % gap]);
    }
    const float share = float(wanted - first) / count, middle = taken / 2;
    const float margin = 1.5f * __builtin_sqrtf(taken * share * (1 - share)) + 1;
    const float low = share * taken - margin, high = share * taken + margin;
    const intptr_t rank = high < middle ? high : low > middle ? low : middle;
    Selection<Values<Number>>{{}, samples}.select(0, taken, &rank, &rank + 1, taken);
    return samples[rank];
  }

  // Puts the least item first, or the greatest last.
  void move_extreme(int first, int end, bool is_least) const {
    int place = first;
    Number best = value(items[first]);
    ROLLED for (int i = first + 1; i < end; i++) {
      const Number number = value(items[i]);
      if (__builtin_expect(is_least ? number < best : best < number, false))
        best = number, place = i;
    }
    swap(items[place], items[is_least ? first : end - 1]);
  }

  // The ranks rise. False if the pivots were so bad that NumPy's slower method is safer.
  __attribute__((noinline)) bool select(int first, int end, const intptr_t *rank,
                                        const intptr_t *last, int rounds) const {
    while (rank < last && end - first > 1) {
      if (*rank == first || last[-1] == end - 1) {
        const bool is_least = *rank == first;
        if (last - rank == 1 || end - first <= FEW) {
          move_extreme(first, end, is_least);
          is_least ? first++ : end--;
          while (rank < last && *rank < first) rank++;
          while (rank < last && last[-1] >= end) last--;
          continue;
        }
      }
      if (--rounds < 0) return false;
      const Number bound = pivot(first, end, rank[(last - rank - 1) / 2]);
      const Of of = value;
      int middle = split(items + first, items + end, [=](Item x) { return of(x) < bound; }) - items;
      // With nothing below the pivot, its equals are in their final places.
      const bool is_tied = middle == first;
      if (is_tied) {
        middle = split(items + first, items + end, [=](Item x) { return of(x) <= bound; }) - items;
      }
      const intptr_t *above = rank;
      while (above < last && *above < middle) above++;
      if (!is_tied && above > rank && !select(first, middle, rank, above, rounds)) return false;
      first = middle, rank = above;
    }
    return true;
  }
};

template <class Of>
INLINE bool partition_row(Selection<Of> row, const typename Of::Number *numbers, int count,
                          const intptr_t *ranks, int wanted, bool is_descending) {
  if (is_descending) {
    intptr_t *mirrored = (intptr_t *)scratch;
    ROLLED for (int i = 0; i < wanted; i++) mirrored[i] = count - 1 - ranks[wanted - 1 - i];
    ranks = mirrored;
  }
  int first = 0, end = count;
  // The best few of many.
  const bool is_low = ranks[wanted - 1] < count / 64, is_high = ranks[0] >= count - count / 64;
  if (sizeof *numbers >= 4 && count >= 4096 && (is_low || is_high)) {
    const auto bound = row.pivot(0, count, is_low ? ranks[wanted - 1] : ranks[0]);
    const int found = is_low ? pick_out<true>(numbers, row.items, count, bound)
                             : pick_out<false>(numbers, row.items, count, bound);
    if (is_low && found > ranks[wanted - 1]) end = found;
    if (is_high && count - found <= ranks[0]) first = count - found;
  }
  if (!row.select(first, end, ranks, ranks + wanted, 100)) return false;
  // Beyond the last rank, the order is free.
  ROLLED for (int i = 0; is_descending && i < MIN(count / 2, count - ranks[0]); i++) {
    swap(row.items[i], row.items[count - 1 - i]);
  }
  return true;
}

static bool partitions(PyArrayMethod_Context *context, char *const *args, const intptr_t *sizes,
                       intptr_t *places) {
  const int count = sizes[0], wanted = sizes[1];
  const intptr_t *ranks = (intptr_t *)args[1];
  const bool is_descending =
      ((PyArrayMethod_PartitionParameters *)context->parameters)->flags & NPY_SELECT_DESCENDING;
  if (count < 24 || !wanted || wanted > int(SCRATCH_BYTES / sizeof *ranks)) return false;
  return !has_nan(context, args[0], count) && with_type(context, [=](auto number) {
    using Number = decltype(number);
    Number *row = (Number *)args[0];
    return places
               ? partition_row<Places<Number>>({{row}, places}, row, count, ranks, wanted,
                                               is_descending)
               : partition_row<Values<Number>>({{}, row}, row, count, ranks, wanted, is_descending);
  });
}

METHOD_LOOP(partition) {
  return partitions(context, args, sizes, nullptr) ? 0 : run_original_method(METHOD_ARGUMENTS);
}

METHOD_LOOP(argpartition) {
  const bool is_done = partitions(context, args, sizes, (intptr_t *)args[2]);
  return is_done ? 0 : run_original_method(METHOD_ARGUMENTS);
}
