//! Determinants and inverses, written once for the interpreter and for the pass that expands them,
//! so that both round alike.

use crate::internal::*;

/// A way to compute with floats: now, or by emitting code.
pub trait Arithmetic {
    /// One float.
    type Number: Copy;
    /// Applies `op`.
    fn apply(&mut self, op: Op, operands: &[Self::Number]) -> Self::Number;
}

/// Computes now.
pub(crate) struct Now;

impl Arithmetic for Now {
    type Number = Option<Literal>;
    fn apply(&mut self, op: Op, operands: &[Self::Number]) -> Self::Number {
        op.fold(&operands.iter().copied().collect::<Option<List<_>>>()?)
    }
}

/// A square matrix's minors, each computed once. Sets of columns and of rows are bit masks.
struct Minors<'a, A: Arithmetic> {
    math: &'a mut A,
    cells: &'a [A::Number],
    size: usize,
    known: [[Option<A::Number>; 16]; 16],
}

impl<'a, A: Arithmetic> Minors<'a, A> {
    fn new(math: &'a mut A, cells: &'a [A::Number]) -> Self {
        Self { math, cells, size: cells.len().isqrt(), known: [[None; 16]; 16] }
    }

    fn all(&self) -> usize {
        (1 << self.size) - 1
    }

    /// Expands along the first of the columns.
    fn minor(&mut self, columns: usize, rows: usize) -> A::Number {
        if let Some(known) = self.known[columns][rows] {
            return known;
        }
        let column = columns.trailing_zeros() as usize;
        let rest = columns & !(1 << column);
        let mut sum = self.cells[column * self.size + rows.trailing_zeros() as usize];
        let chosen = (0..self.size).filter(|row| rest != 0 && rows >> row & 1 == 1);
        for (position, row) in chosen.enumerate() {
            let minor = self.minor(rest, rows & !(1 << row));
            let term = self.math.apply(Op::Mul, &[self.cells[column * self.size + row], minor]);
            sum = match position {
                0 => term,
                1 | 3 => self.math.apply(Op::Sub, &[sum, term]),
                _ => self.math.apply(Op::Add, &[sum, term]),
            };
        }
        self.known[columns][rows] = Some(sum);
        sum
    }
}

/// The determinant of a matrix of 4, 9 or 16 cells, given column by column.
pub fn determinant<A: Arithmetic>(math: &mut A, cells: &[A::Number]) -> A::Number {
    let mut minors = Minors::new(math, cells);
    minors.minor(minors.all(), minors.all())
}

/// The cells of the inverse of a matrix of 4, 9 or 16 cells, column by column.
pub fn inverse<A: Arithmetic>(math: &mut A, cells: &[A::Number]) -> Vec<A::Number> {
    let mut minors = Minors::new(math, cells);
    let (all, size) = (minors.all(), minors.size);
    let positive = minors.minor(all, all);
    let divisors = [positive, minors.math.apply(Op::Neg, &[positive])];
    let cell = |index: usize| {
        let (column, row) = (index / size, index % size);
        let minor = minors.minor(all & !(1 << row), all & !(1 << column));
        minors.math.apply(Op::Div, &[minor, divisors[(column + row) % 2]])
    };
    (0..cells.len()).map(cell).collect()
}
