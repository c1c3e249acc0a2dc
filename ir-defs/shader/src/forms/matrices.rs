//! Linear algebra. Sums run from the first term to the last, as they do once matrices are split.

use super::expect;
use crate::internal::*;

fn float_matrix(p: &dyn Program, value: Value) -> Result<Matrix, String> {
    p.matrix_of(value)
        .filter(|matrix| matrix.scalar.is_float())
        .ok_or_else(|| "expected a matrix of floats".into())
}

fn square(p: &dyn Program, value: Value) -> Result<Scalar, String> {
    float_matrix(p, value).and_then(|matrix| {
        ensure(matrix.columns == matrix.rows, "expected a square matrix").map(|()| matrix.scalar)
    })
}

/// A matrix times a matrix, a column vector or a scalar; or a row vector times a matrix.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Product {
    /// A matrix or a row vector.
    pub left: Value,
    /// A matrix, a column vector or a scalar.
    pub right: Value,
}

impl Operation for Product {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let Ok(left) = float_matrix(p, self.left) else {
            let right = float_matrix(p, self.right)?;
            expect::exactly(p, self.left, right.column())?;
            return Ok(Typed::new(right.scalar.times(right.columns)));
        };
        if let Ok(right) = float_matrix(p, self.right) {
            ensure(
                (left.scalar, left.columns) == (right.scalar, right.rows),
                "the shapes do not fit",
            )?;
            Ok(Typed::new(Matrix { columns: right.columns, ..left }))
        } else if p.lanes(self.right) == 1 {
            expect::exactly(p, self.right, left.scalar.times(1))
                .map(|()| p.type_of(self.left).into())
        } else {
            expect::exactly(p, self.right, left.scalar.times(left.columns))
                .map(|()| Typed::new(left.column()))
        }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (left, right) = (m.get(self.left), m.get(self.right));
        let scalar = expect::column(m, self.left)?.scalar;
        let rows = m.program.matrix_of(self.left).map_or(1, |matrix| matrix.rows.into());
        let (rows, inner) =
            if right.len() == 1 { (left.len(), 1) } else { (rows, left.len() / rows) };
        let cell = |index: usize| {
            let (column, row) = (index / rows, index % rows);
            let terms = (0..inner).map(|k| {
                Cells.primitive(Op::Mul, scalar, &[left[k * rows + row], right[column * inner + k]])
            });
            terms
                .reduce(|sum, term| Cells.primitive(Op::Add, scalar, &[sum, term]))
                .unwrap_or_default()
        };
        Ok((0..rows * right.len() / inner).map(cell).collect::<Datum>().into())
    }
}

/// A column vector times a row vector.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct OuterProduct {
    /// Has a lane for each row of the result.
    pub column: Value,
    /// Has a lane for each column of the result.
    pub row: Value,
}

impl Operation for OuterProduct {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let (column, row) =
            (expect::vector(p, p.type_of(self.column))?, expect::vector(p, p.type_of(self.row))?);
        ensure(column.scalar.is_float() && row.scalar == column.scalar, "expected floats")?;
        Ok(Typed::new(Matrix { scalar: row.scalar, columns: row.lanes, rows: column.lanes }))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (column, scalar) = (m.get(self.column), expect::column(m, self.row)?.scalar);
        let scaled =
            |by| column.cells().map(move |cell| Cells.primitive(Op::Mul, scalar, &[cell, by]));
        Ok(m.get(self.row).cells().flat_map(scaled).collect::<Datum>().into())
    }
}

/// A matrix with its rows as columns.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Transpose {
    /// The operand.
    pub matrix: Value,
}

impl Operation for Transpose {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let Matrix { scalar, columns, rows } =
            p.matrix_of(self.matrix).ok_or("expected a matrix")?;
        Ok(Typed::new(Matrix { scalar, columns: rows, rows: columns }))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let rows = usize::from(expect::column(m, self.matrix)?.lanes);
        let row = |row: usize| m.get(self.matrix).cells().skip(row).step_by(rows);
        Ok((0..rows).flat_map(row).collect::<Datum>().into())
    }
}

/// The determinant of a square matrix.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Determinant {
    /// The operand.
    pub matrix: Value,
}

impl Operation for Determinant {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        square(p, self.matrix).map(|scalar| Typed::new(scalar.times(1)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Datum::of(determinant(
            &mut Cells,
            expect::column(m, self.matrix)?.scalar,
            m.get(self.matrix),
        ))
        .into())
    }
}

/// The inverse of a square matrix.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Inverse {
    /// The operand.
    pub matrix: Value,
}

impl Operation for Inverse {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        square(p, self.matrix).map(|_| p.type_of(self.matrix).into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Datum::from_iter(inverse(
            &mut Cells,
            expect::column(m, self.matrix)?.scalar,
            m.get(self.matrix),
        ))
        .into())
    }
}

/// A lane-wise operation on each column of matrices that have one shape.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, any(Op, Scalar))]
pub struct PerColumn {
    /// What is done.
    pub op: Op,
    /// The matrices.
    pub operands: Values,
}

impl Operation for PerColumn {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let matrices: Option<List<_>> =
            self.operands.iter().map(|&operand| p.matrix_of(operand)).collect();
        let matrices = matrices.ok_or("expected matrices")?;
        let columns: List<_> = matrices.iter().map(|matrix| matrix.column()).collect();
        let column = self.op.result(&columns).ok_or("the operands do not fit")?;
        let same_shape =
            |matrix: &Matrix| (matrix.columns, matrix.rows) == (matrices[0].columns, column.lanes);
        ensure(matrices.iter().all(same_shape), "the shapes differ")?;
        Ok(Typed::new(Matrix { scalar: column.scalar, ..matrices[0] }))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let matrix = expect::typed(m.program.matrix_of(self.operands[0]))?;
        let rows = usize::from(matrix.rows);
        let column = |column: usize| {
            let operands: List<_> =
                self.operands.iter().map(|&of| &m.get(of)[column * rows..][..rows]).collect();
            self.op.compute(&mut Cells, matrix.column(), &operands)
        };
        Ok((0..matrix.columns.into()).flat_map(column).collect::<Datum>().into())
    }
}
