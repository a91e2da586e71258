// For pocketfft's namespace: a complex128 as one vector. Every sum and product is the one that the
// plain code makes, so the bits are the same.

typedef double Pair __attribute__((vector_size(16), aligned(8), may_alias));

template <> struct cmplx<double> {
  union {
    Pair both;
    struct {
      double r, i;
    };
  };
  cmplx() {}
  cmplx(double r, double i) : both{r, i} {}
  explicit cmplx(Pair both) : both(both) {}
  cmplx(const cmplx &other) : both(other.both) {}
  cmplx &operator=(const cmplx &other) { return both = other.both, *this; }
  void Set(double r, double i = 0) { both = Pair{r, i}; }
  cmplx operator+(const cmplx &other) const { return cmplx(both + other.both); }
  cmplx operator-(const cmplx &other) const { return cmplx(both - other.both); }
  cmplx operator*(double factor) const { return cmplx(both * factor); }
  cmplx &operator+=(const cmplx &other) { return *this = *this + other; }
  cmplx &operator-=(const cmplx &other) { return *this = *this - other; }
  cmplx &operator*=(double factor) { return *this = *this * factor; }
  template <bool fwd> cmplx special_mul(const cmplx &other) const;
};

// Times -i if forward, and otherwise times i.
template <bool fwd> inline Pair turned(Pair a) {
  return fwd ? __builtin_shufflevector(a, -a, 1, 2) : __builtin_shufflevector(-a, a, 1, 2);
}

// Times the conjugate of a twiddle factor if forward, and otherwise times the factor.
template <bool fwd> inline Pair twiddled(Pair a, double real, double imaginary) {
  return a * real + turned<fwd>(a) * imaginary;
}

template <bool fwd> cmplx<double> cmplx<double>::special_mul(const cmplx &other) const {
  return cmplx(twiddled<fwd>(both, other.r, other.i));
}

template <bool fwd>
void special_mul(const cmplx<double> &a, const cmplx<double> &b, cmplx<double> &result) {
  result = a.special_mul<fwd>(b);
}

template <bool fwd> void ROTX90(cmplx<double> &a) { a.both = turned<fwd>(a.both); }
