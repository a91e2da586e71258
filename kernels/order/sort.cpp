// A stable radix sort, for `sort` and `argsort`.
#include "order.h"

// The bits of a number, changed so that they sort as an unsigned integer.
template <class Number> struct Keys {
  using Key = std::make_unsigned_t<std::conditional_t<
      std::is_integral_v<Number>, Number, std::conditional_t<sizeof(Number) == 4, int, int64_t>>>;
  static constexpr int TOP = 8 * sizeof(Key) - 1;
  static constexpr Key SIGN = Key(std::is_signed_v<Number>) << TOP;

  // A float has a sign and a magnitude, so a negative one has the rest turned over.
  static Key turned(Key bits) {
    return std::is_integral_v<Number> ? bits : bits ^ Key(-(bits >> TOP)) >> 1;
  }
  static Key of(Number number) { return turned(__builtin_bit_cast(Key, number)) ^ SIGN; }
  static Number number(Key key) { return __builtin_bit_cast(Number, turned(key ^ SIGN)); }
};

// Keys, and for `argsort` where each came from.
template <class Key> struct Row {
  Key *keys;
  intptr_t *places;
};

template <class Key>
OUTLINE void sort_by_digit(Row<Key> from, Row<Key> to, int count, Key least, int shift, int mask) {
  int *starts = (int *)__builtin_memset(scratch, 0, sizeof(int) * (mask + 1));
  auto start = [=](Key key) -> int & { return starts[Key(key - least) >> shift & mask]; };
  for (int i = 0; i < count; i++) start(from.keys[i])++;
  ROLLED for (int i = 0, sum = 0; i <= mask; i++) sum += starts[i], starts[i] = sum - starts[i];
  for (int i = 0; !to.places && i < count; i++) {
    const Key key = from.keys[i];
    to.keys[start(key)++] = key;
  }
  for (int i = 0; to.places && i < count; i++) {
    const Key key = from.keys[i];
    const int place = start(key)++;
    to.keys[place] = key, to.places[place] = from.places[i];
  }
}

// Gives the one of the two rows that holds the result.
template <class Key> OUTLINE Row<Key> sort_keys(Row<Key> row, Row<Key> spare, int count) {
  Key least = row.keys[0], most = least, varying = 0;
  for (int i = 0; i < count; i++) {
    const Key key = row.keys[i];
    least = MIN(least, key), most = most < key ? key : most, varying |= key ^ row.keys[0];
  }
  const int digit = count < 2048 ? 8 : 11;
  for (int shift = __builtin_ctzg(varying, 64); shift < 64 && uint64_t(most - least) >> shift;
       shift += digit) {
    sort_by_digit(row, spare, count, least, shift, (1 << digit) - 1);
    const Row<Key> sorted = spare;
    spare = row, row = sorted;
  }
  return row;
}

// NumPy's sorts gain from runs, and no radix sort beats them when those are few.
template <class Number> INLINE bool is_mostly_in_order(const Number *row, int count) {
  const int samples = 32, gap = count / samples;
  int falls = 0, rises = 0;
  ROLLED for (int i = 0; i < samples; i++, row += gap) {
    falls += row[1] < row[0], rises += row[0] < row[1];
  }
  return MIN(falls, rises) <= 1;
}

template <class Number> OUTLINE bool sort_row(Number *row, intptr_t *places, int count, int flags) {
  using Key = typename Keys<Number>::Key;
  // NumPy's stable sort of narrow integers is a radix sort already.
  const bool is_theirs = sizeof(Key) < 4 && flags & NPY_SORT_STABLE;
  if (is_theirs || count < 64 + 24 * int(sizeof(Key)) || is_mostly_in_order(row, count)) {
    return false;
  }
  void *room =
      count < 1 << 27 ? malloc(count * (places ? 2 * sizeof(Key) + 4 : sizeof(Key)) + 4) : nullptr;
  if (!room) return false;
  const Key reversal = flags & NPY_SORT_DESCENDING ? ~Key() : 0;
  Key *spare = (Key *)room, *keys = places ? spare + count : (Key *)row;
  // Adding 0 makes -0.0 the equal of 0.0. Values must keep their sign.
  const Number zero = places ? Number() : -Number();
  for (int i = 0; i < count; i++) keys[i] = Keys<Number>::of(row[i] + zero) ^ reversal;
  const Row<Key> sorted = sort_keys<Key>(
      {keys, places}, {spare, places ? (intptr_t *)(uintptr_t(keys + count) + 3 & ~3) : nullptr},
      count);
  for (int i = 0; !places && i < count; i++)
    row[i] = Keys<Number>::number(sorted.keys[i] ^ reversal);
  if (sorted.places != places) __builtin_memcpy(places, sorted.places, count * sizeof *places);
  free(room);
  return true;
}

template <class Number> INLINE bool has_minus_zero(const Number *row, int count) {
  using Key = typename Keys<Number>::Key;
  Key found = 0;
  if constexpr (std::is_floating_point_v<Number>) {
    for (int i = 0; i < count; i++) found |= -Key(((const Key *)row)[i] == Keys<Number>::SIGN);
  }
  return found;
}

static bool sorts(PyArrayMethod_Context *context, char *row, intptr_t *places, int count) {
  const int flags = ((PyArrayMethod_SortParameters *)context->parameters)->flags;
  return count >= 64 && !has_nan(context, row, count) && with_type(context, [=](auto number) {
           auto *numbers = (decltype(number) *)row;
           // The keys put -0.0 before 0.0, where a stable sort must leave the two as they were.
           if (!places && flags & NPY_SORT_STABLE && has_minus_zero(numbers, count)) return false;
           return sort_row(numbers, places, count, flags);
         });
}

METHOD_LOOP(sort) {
  return sorts(context, args[0], nullptr, *sizes) ? 0 : run_original_method(METHOD_ARGUMENTS);
}

METHOD_LOOP(argsort) {
  const bool is_done = sorts(context, args[0], (intptr_t *)args[1], *sizes);
  return is_done ? 0 : run_original_method(METHOD_ARGUMENTS);
}
