//! Linear algebra. Sums run from the first term to the last, as they do once matrices are split.

use super::expect;
use crate::internal::*;
use crate::math::Words;

fn float_matrix(p: &dyn Program, value: Value) -> Result<Matrix, String> {
    p.matrix_of(value)
        .filter(|matrix| matrix.scalar == Scalar::F32)
        .ok_or_else(|| "expected a matrix of floats".into())
}

fn square(p: &dyn Program, value: Value) -> Checked {
    float_matrix(p, value)
        .and_then(|matrix| ensure(matrix.columns == matrix.rows, "expected a square matrix"))
}

/// A matrix times a matrix, a column vector or a scalar; or a row vector times a matrix.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Product {
    pub left: Value,
    pub right: Value,
}

impl Operation for Product {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let Ok(left) = float_matrix(p, self.left) else {
            let right = float_matrix(p, self.right)?;
            expect::exactly(p, self.left, right.column())?;
            return Ok(Typed::new(Scalar::F32.times(right.columns)));
        };
        if let Ok(right) = float_matrix(p, self.right) {
            ensure(left.columns == right.rows, "the shapes do not fit")?;
            Ok(Typed::new(Matrix { columns: right.columns, ..left }))
        } else if p.lanes(self.right) == 1 {
            expect::exactly(p, self.right, Scalar::F32.times(1))
                .map(|()| p.type_of(self.left).into())
        } else {
            expect::exactly(p, self.right, Scalar::F32.times(left.columns))
                .map(|()| Typed::new(left.column()))
        }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (left, right) = (m.get(self.left), m.get(self.right));
        let rows = m.program.matrix_of(self.left).map_or(1, |matrix| matrix.rows.into());
        let (rows, inner) =
            if right.len() == 1 { (left.len(), 1) } else { (rows, left.len() / rows) };
        let cell = |index: usize| {
            let (column, row) = (index / rows, index % rows);
            let terms = (0..inner)
                .map(|k| Words.apply(Op::Mul, &[left[k * rows + row], right[column * inner + k]]));
            terms.reduce(|sum, term| Words.apply(Op::Add, &[sum, term]))?
        };
        Ok((0..rows * right.len() / inner).map(cell).collect::<Datum>().into())
    }
}

/// A column vector times a row vector.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct OuterProduct {
    pub column: Value,
    pub row: Value,
}

impl Operation for OuterProduct {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let (column, row) =
            (expect::vector(p, p.type_of(self.column))?, expect::vector(p, p.type_of(self.row))?);
        ensure(column.scalar == Scalar::F32 && row.scalar == Scalar::F32, "expected floats")?;
        Ok(Typed::new(Matrix { scalar: Scalar::F32, columns: row.lanes, rows: column.lanes }))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let column = m.get(self.column);
        let scaled = |&by: &Word| column.iter().map(move |&cell| Words.apply(Op::Mul, &[cell, by]));
        Ok(m.get(self.row).iter().flat_map(scaled).collect::<Datum>().into())
    }
}

/// A matrix with its rows as columns.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Transpose {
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
        let (cells, rows) = (
            m.get(self.matrix),
            m.program.matrix_of(self.matrix).map_or(1, |matrix| matrix.rows.into()),
        );
        Ok((0..rows)
            .flat_map(|row| cells.iter().skip(row).step_by(rows).copied())
            .collect::<Datum>()
            .into())
    }
}

/// The determinant of a square matrix.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Determinant {
    pub matrix: Value,
}

impl Operation for Determinant {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        square(p, self.matrix).map(|()| Typed::new(Scalar::F32.times(1)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Datum::from_iter([determinant(&mut Words, m.get(self.matrix))]).into())
    }
}

/// The inverse of a square matrix.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Inverse {
    pub matrix: Value,
}

impl Operation for Inverse {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        square(p, self.matrix).map(|()| p.type_of(self.matrix).into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Datum::from_iter(inverse(&mut Words, m.get(self.matrix))).into())
    }
}

/// A lane-wise operation on each column of matrices that have one shape.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct PerColumn {
    pub op: Op,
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
        let mut cells = Datum::default();
        if let Some(matrix) = m.program.matrix_of(self.operands[0]) {
            let rows = usize::from(matrix.rows);
            for column in 0..matrix.columns.into() {
                let slice = |&operand: &Value| m.get(operand).slice(column * rows, rows);
                let operands: Vec<_> = self.operands.iter().map(slice).collect();
                cells
                    .extend(self.op.eval(matrix.column(), &operands.iter().collect::<List<_>>()).0);
            }
        }
        Ok(cells.into())
    }
}
