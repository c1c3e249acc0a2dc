use nanoshade_ir::prelude::*;

/// Splits each matrix value into its columns. In memory a matrix becomes an array of columns, so
/// that it can still be indexed at run time.
///
/// ```text
/// w = m * v;    =>    w = m[0] * v.xx + m[1] * v.yy;
/// ```
///
/// Register targets have only vectors. Every column is loaded where the whole matrix was, so
/// `m = m * m` reads all of `m` before it writes.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct SplitMatrices;

needs!(pub Target: Core { Sequence, ElementOf });
runs_after!(SplitMatrices: Array, Struct, Call, IfPhi, PerColumn);

impl<To: Target> Rule<Matrix, To> for SplitMatrices {
    fn lower(&mut self, matrix: Matrix, b: &mut Lowering<Self, To>) -> TypeId {
        let element = b.emit(matrix.column());
        b.emit(Sequence { element, length: Length::Fixed(matrix.columns.into()), stride: None })
    }
}

/// How many columns a type has, if it was a matrix. No other array is ever a value.
fn column_count(p: &dyn Program, ty: TypeId) -> Option<u32> {
    p.matrix(ty).map(|stored| stored.columns.into()).or_else(|| p.array(ty)?.1.count())
}

impl<To: Target> Rule<Load, To> for SplitMatrices {
    fn lower(&mut self, Load { place }: Load, b: &mut Lowering<Self, To>) -> Value {
        let Some(count) = column_count(b.program(), b.type_at(place)) else { return b.load(place) };
        let places: List<_> = (0..count).map(|column| b.expect_nth(place, column)).collect();
        let columns: Values = places.into_iter().map(|column| b.load(column)).collect();
        b.bundle(columns).result()
    }
}

impl<To: Target> Rule<Store, To> for SplitMatrices {
    fn lower(&mut self, Store { place, value }: Store, b: &mut Lowering<Self, To>) {
        let Some(columns) = b.parts(value) else { return b.store(place, value) };
        for (index, column) in (0..).zip(columns) {
            let place = b.expect_nth(place, index);
            b.store(place, column);
        }
    }
}

impl<To: Target> Rule<Construct, To> for SplitMatrices {
    fn lower(&mut self, construct: Construct, b: &mut Lowering<Self, To>) -> Value {
        if b.numeric(construct.ty).is_some() {
            b.emit(construct)
        } else {
            b.bundle(construct.parts).result()
        }
    }
}

impl<To: Target> Rule<Extract, To> for SplitMatrices {
    fn lower(&mut self, Extract { value, index }: Extract, b: &mut Lowering<Self, To>) -> Value {
        b.part(value, index as usize).unwrap_or_else(|| b.extract(value, index))
    }
}

impl<To: Target> Rule<Product, To> for SplitMatrices {
    fn lower(&mut self, Product { left, right }: Product, b: &mut Lowering<Self, To>) -> Value {
        let columns: Values = match (b.parts(left), b.parts(right)) {
            (Some(left), Some(right)) => {
                right.into_iter().map(|column| combine(b, &left, column)).collect()
            }
            (Some(left), None) if b.lanes(right) == 1 => {
                left.into_iter().map(|column| scale(b, column, right)).collect()
            }
            (Some(left), None) => return combine(b, &left, right),
            (None, right) => {
                let lanes: Values = right
                    .into_iter()
                    .flatten()
                    .map(|column| b.math(Op::Dot, &[left, column]))
                    .collect();
                return b.vector(&lanes);
            }
        };
        b.bundle(columns).result()
    }
}

impl<To: Target> Rule<OuterProduct, To> for SplitMatrices {
    fn lower(
        &mut self,
        OuterProduct { column, row }: OuterProduct,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let columns: Values = b.split(row).into_iter().map(|by| scale(b, column, by)).collect();
        b.bundle(columns).result()
    }
}

impl<To: Target> Rule<Transpose, To> for SplitMatrices {
    fn lower(&mut self, Transpose { matrix }: Transpose, b: &mut Lowering<Self, To>) -> Value {
        let Some((cells, column)) = cells(b, matrix) else { return b.expected("a matrix") };
        let rows = column.lanes.into();
        let row = |row| cells.iter().skip(row).step_by(rows).copied().collect::<Values>();
        let columns: Values = (0..rows).map(|index| b.vector(&row(index))).collect();
        b.bundle(columns).result()
    }
}

impl<To: Target> Rule<Determinant, To> for SplitMatrices {
    fn lower(&mut self, Determinant { matrix }: Determinant, b: &mut Lowering<Self, To>) -> Value {
        let Some((cells, column)) = cells(b, matrix) else { return b.expected("a matrix") };
        determinant(&mut **b, column.scalar, &cells)
    }
}

impl<To: Target> Rule<Inverse, To> for SplitMatrices {
    fn lower(&mut self, Inverse { matrix }: Inverse, b: &mut Lowering<Self, To>) -> Value {
        let Some((cells, column)) = cells(b, matrix) else { return b.expected("a matrix") };
        let columns: Values = inverse(&mut **b, column.scalar, &cells)
            .chunks(column.lanes.into())
            .map(|column| b.vector(column))
            .collect();
        b.bundle(columns).result()
    }
}

fn scale<To: Target>(b: &mut Builder<To>, vector: Value, by: Value) -> Value {
    let by = b.splat(by, b.lanes(vector));
    b.math(Op::Mul, &[vector, by])
}

/// The sum of `columns`, each scaled by its lane of `weights`.
fn combine<To: Target>(b: &mut Builder<To>, columns: &[Value], weights: Value) -> Value {
    let terms: Values =
        columns.iter().zip(b.split(weights)).map(|(&column, by)| scale(b, column, by)).collect();
    terms
        .into_iter()
        .reduce(|sum, term| b.math(Op::Add, &[sum, term]))
        .unwrap_or_else(|| b.expected("a column"))
}

/// A matrix's scalars, column by column, and the type of its columns.
fn cells<To: Target>(
    b: &mut Lowering<SplitMatrices, To>,
    matrix: Value,
) -> Option<(Vec<Value>, Numeric)> {
    let columns = b.parts(matrix)?;
    let cells = columns.iter().flat_map(|&column| b.split(column)).collect();
    Some((cells, b.numeric_of(columns[0])?)).filter(|_| b.error().is_none())
}
