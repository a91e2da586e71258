// For pocketfft's namespace: the main loops of its real passes in float64, on vectors and with the
// same bits. A row of `ido` numbers is one real number and then complex ones, and every other row
// of a spectrum is stored backwards and conjugated.

inline Pair blend(Pair a, Pair b) { return __builtin_shufflevector(a, b, 0, 3); }

// V8 builds a constant anew at each use, unless the compiler cannot see that it is one.
inline Pair kept(double constant) {
  Pair pair = {constant, constant};
  __asm__("" : "+r"(pair));
  return pair;
}

// The cosines and sines of one and two steps round a circle of 3 or 5.
template <int RADIX> struct Roots {
  Pair cos1 = kept(RADIX == 3 ? -0.5 : 0.30901699437494742410);
  Pair sin1 = kept(RADIX == 3 ? 0.86602540378443864676 : 0.95105651629515357212);
  Pair cos2 = kept(-0.80901699437494742410), sin2 = kept(0.58778525229247312917);
};

template <int RADIX>
void forward_pairs(size_t ido, size_t l1, const double *in, double *out, const double *twiddles) {
  const Roots<RADIX> roots;
  for (size_t k = 0; k < l1; k++, in += ido, out += RADIX * ido) {
    for (size_t i = 1; i + 1 < ido; i += 2) {
      Pair x[RADIX] = {*(const Pair *)(in + i)};
#pragma unroll
      for (int j = 1; j < RADIX; j++) {
        const double *w = twiddles + (j - 1) * (ido - 1) + i - 1;
        x[j] = twiddled<true>(*(const Pair *)(in + j * l1 * ido + i), w[0], w[1]);
      }
      const auto put = [&](int row, int mirrored_row, Pair a, Pair b) {
        *(Pair *)(out + row * ido + i) = a + b;
        *(Pair *)(out + (mirrored_row + 1) * ido - i - 2) = blend(a, b) - blend(b, a);
      };
      // i * (b - a)
      const auto across = [](Pair a, Pair b) {
        return __builtin_shufflevector(a, b, 1, 2) - __builtin_shufflevector(b, a, 1, 2);
      };
      if constexpr (RADIX == 2) {
        put(0, 1, x[0], x[1]);
      } else if constexpr (RADIX == 3) {
        const Pair sum = x[1] + x[2];
        *(Pair *)(out + i) = x[0] + sum;
        put(2, 1, x[0] + roots.cos1 * sum, roots.sin1 * across(x[1], x[2]));
      } else if constexpr (RADIX == 4) {
        put(0, 3, x[0] + x[2], x[1] + x[3]);
        put(2, 1, x[0] - x[2], across(x[1], x[3]));
      } else {
        const Pair a = x[1] + x[4], b = x[2] + x[3], c = across(x[1], x[4]), d = across(x[2], x[3]);
        *(Pair *)(out + i) = x[0] + a + b;
        put(2, 1, x[0] + roots.cos1 * a + roots.cos2 * b, roots.sin1 * c + roots.sin2 * d);
        put(4, 3, x[0] + roots.cos2 * a + roots.cos1 * b, roots.sin2 * c - roots.sin1 * d);
      }
    }
  }
}

template <int RADIX>
void backward_pairs(size_t ido, size_t l1, const double *in, double *out, const double *twiddles) {
  const Roots<RADIX> roots;
  for (size_t k = 0; k < l1; k++, in += RADIX * ido, out += ido) {
    for (size_t i = 1; i + 1 < ido; i += 2) {
      Pair x[RADIX], y[RADIX];
#pragma unroll
      for (int j = 0; j < RADIX; j++) {
        x[j] = *(const Pair *)(in + (j % 2 ? (j + 1) * ido - i - 2 : j * ido + i));
        if (j % 2) x[j] = blend(x[j], -x[j]);
      }
      const auto put = [&](int row, Pair a, Pair b) {
        y[row] = a + turned<false>(b), y[RADIX - row] = a - turned<false>(b);
      };
      if constexpr (RADIX == 2) {
        y[0] = x[0] + x[1], y[1] = x[0] - x[1];
      } else if constexpr (RADIX == 3) {
        const Pair sum = x[2] + x[1];
        y[0] = x[0] + sum;
        put(1, x[0] + roots.cos1 * sum, roots.sin1 * (x[2] - x[1]));
      } else if constexpr (RADIX == 4) {
        const Pair a = x[0] + x[3], b = x[2] + x[1];
        y[0] = a + b, y[2] = a - b;
        put(1, x[0] - x[3], x[2] - x[1]);
      } else {
        const Pair a = x[2] + x[1], b = x[4] + x[3], c = x[2] - x[1], d = x[4] - x[3];
        y[0] = x[0] + a + b;
        put(1, x[0] + roots.cos1 * a + roots.cos2 * b, roots.sin1 * c + roots.sin2 * d);
        put(2, x[0] + roots.cos2 * a + roots.cos1 * b, roots.sin2 * c - roots.sin1 * d);
      }
      *(Pair *)(out + i) = y[0];
#pragma unroll
      for (int j = 1; j < RADIX; j++) {
        const double *w = twiddles + (j - 1) * (ido - 1) + i - 1;
        *(Pair *)(out + j * l1 * ido + i) = twiddled<false>(y[j], w[0], w[1]);
      }
    }
  }
}
