//! Determinants and inverses, written once for the interpreter and for the pass that expands them,
//! so that both round alike.

use crate::internal::*;

/// A square matrix's minors, each computed once. Sets of columns and of rows are bit masks.
struct Minors<'a, D: Domain> {
    domain: &'a mut D,
    cells: &'a [D::Number],
    scalar: Scalar,
    size: usize,
    known: [[Option<D::Number>; 16]; 16],
}

impl<'a, D: Domain> Minors<'a, D> {
    fn new(domain: &'a mut D, scalar: Scalar, cells: &'a [D::Number]) -> Self {
        Self { domain, scalar, cells, size: cells.len().isqrt(), known: [[None; 16]; 16] }
    }

    fn all(&self) -> usize {
        (1 << self.size) - 1
    }

    /// Expands along the first of the columns.
    fn minor(&mut self, columns: usize, rows: usize) -> D::Number {
        if let Some(known) = self.known[columns][rows] {
            return known;
        }
        let column = columns.trailing_zeros() as usize;
        let rest = columns & !(1 << column);
        let mut sum = self.cells[column * self.size + rows.trailing_zeros() as usize];
        let chosen = (0..self.size).filter(|row| rest != 0 && rows >> row & 1 == 1);
        for (position, row) in chosen.enumerate() {
            let minor = self.minor(rest, rows & !(1 << row));
            let term = self.domain.primitive(
                Op::Mul,
                self.scalar,
                &[self.cells[column * self.size + row], minor],
            );
            sum = match position {
                0 => term,
                1 | 3 => self.domain.primitive(Op::Sub, self.scalar, &[sum, term]),
                _ => self.domain.primitive(Op::Add, self.scalar, &[sum, term]),
            };
        }
        self.known[columns][rows] = Some(sum);
        sum
    }
}

/// The determinant of a matrix of 4, 9 or 16 cells, given column by column.
pub fn determinant<D: Domain>(domain: &mut D, scalar: Scalar, cells: &[D::Number]) -> D::Number {
    let mut minors = Minors::new(domain, scalar, cells);
    minors.minor(minors.all(), minors.all())
}

/// The cells of the inverse of a matrix of 4, 9 or 16 cells, column by column.
pub fn inverse<D: Domain>(domain: &mut D, scalar: Scalar, cells: &[D::Number]) -> Vec<D::Number> {
    let mut minors = Minors::new(domain, scalar, cells);
    let (all, size) = (minors.all(), minors.size);
    let positive = minors.minor(all, all);
    let divisors = [positive, minors.domain.primitive(Op::Neg, scalar, &[positive])];
    let cell = |index: usize| {
        let (column, row) = (index / size, index % size);
        let minor = minors.minor(all & !(1 << row), all & !(1 << column));
        minors.domain.primitive(Op::Div, scalar, &[minor, divisors[(column + row) % 2]])
    };
    (0..cells.len()).map(cell).collect()
}
