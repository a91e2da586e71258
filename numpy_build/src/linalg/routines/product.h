#pragma once
#include "numbers.h"

enum Update {
  WHOLE,
  LOWER_TRIANGLE,
  UPPER_TRIANGLE,
  // Rounds as a plain loop does, so that equal rows of a singular matrix still cancel exactly.
  TERM_BY_TERM,
};

// Adds alpha times a (m by k) times b (k by n) to c.
template <class T>
void add_product(Update update, int m, int n, int k, T alpha, Operand<T> a, Operand<T> b,
                 Matrix<T> c);
