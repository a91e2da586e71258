// Transforms along an axis that is not contiguous. Neighbours are copied together, since they
// share the processor's cache lines.

template <class T, class Plan>
void transform_columns(const Plan &plan, char **args, size_t count, const npy_intp *steps,
                       bool is_forward) {
  using Complex = pocketfft::detail::cmplx<T>;
  // Lines a power of two apart would compete for one place in the cache.
  const size_t length = plan.length(), gap = length + 4;
  const size_t together = std::min(count, std::clamp<size_t>(20000 / gap, 8, 32));
  pocketfft::detail::arr<Complex> lines(together * gap);
  for (size_t first = 0; first < count; first += together) {
    const size_t width = std::min(together, count - first);
    const auto each = [&](char *row, npy_intp across, npy_intp along, auto copy) {
      for (size_t i = 0; i < length; i++, row += along) {
        char *element = row + first * across;
        for (size_t j = 0; j < width; j++, element += across) {
          copy(*(Complex *)element, lines[j * gap + i]);
        }
      }
    };
    each(args[0], steps[0], steps[3], [](Complex &given, Complex &held) { held = given; });
    for (size_t j = 0; j < width; j++) {
      plan.exec(&lines[j * gap], *(T *)(args[1] + (first + j) * steps[1]), is_forward);
    }
    each(args[2], steps[2], steps[4], [](Complex &result, Complex &held) { result = held; });
  }
}
