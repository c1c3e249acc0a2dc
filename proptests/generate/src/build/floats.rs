//! Builds float arithmetic.

use super::*;

const DERIVATIVES: [Op; 7] = [
    Op::BuiltIn("dFdx", "ddx"),
    Op::BuiltIn("dFdy", "ddy"),
    Op::BuiltIn("dFdxFine", "ddx_fine"),
    Op::BuiltIn("dFdyFine", "ddy_fine"),
    Op::BuiltIn("dFdxCoarse", "ddx_coarse"),
    Op::BuiltIn("dFdyCoarse", "ddy_coarse"),
    Op::BuiltIn("fwidth", "fwidth"),
];

/// Functions that are defined for all operands from 1 to 5, with how many operands each takes.
const INEXACT: [(&str, &str, usize); 12] = [
    ("sin", "sin", 1),
    ("cos", "cos", 1),
    ("atan", "atan2", 2),
    ("sqrt", "sqrt", 1),
    ("inversesqrt", "rsqrt", 1),
    ("exp2", "exp2", 1),
    ("log2", "log2", 1),
    ("pow", "pow", 2),
    ("normalize", "normalize", 1),
    ("reflect", "reflect", 2),
    ("mix", "lerp", 3),
    ("fract", "frac", 1),
];

fn built_in(name: &'static str, ty: Ty, args: impl Into<Vec<Expr>>) -> Expr {
    Op::BuiltIn(name, name).of(ty, args)
}

impl Builder {
    /// An exact float, vector or matrix under 2^24 in size.
    pub(super) fn wide(&mut self, ty: Ty, depth: u32) -> Expr {
        let term = self.term(ty, depth);
        if self.random.chance(65) {
            return term;
        }
        let other = match self.random.below(4) {
            0 => self.value(FLOAT, 0),
            1 if !ty.is_matrix() => {
                let small = self.value(ty.of(Int), 0).infix("&", Expr::number(Int, 7));
                Op::Convert { implicit: true }.of(ty, [small])
            }
            _ => self.term(ty, 0),
        };
        let operands = if self.random.chance(70) { [term, other] } else { [other, term] };
        Op::Infix(self.random.pick(&["+", "-"])).of(ty, operands)
    }

    /// The size of a dimension that a product sums over, which is mostly one of a common matrix.
    fn inner_size(&mut self) -> u32 {
        match self.palette[1] {
            Ty::Matrix(columns, rows) if self.random.chance(75) => {
                self.random.pick(&[columns, rows])
            }
            _ => self.random.between(2, 4),
        }
    }

    /// A product with a matrix straight from a buffer, whose layout register targets follow.
    fn transform(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let (matrix @ Ty::Matrix(columns, rows), Ty::Vector(_, lanes)) = (self.palette[1], ty)
        else {
            return None;
        };
        let is_on_the_left = lanes == rows && (lanes != columns || self.random.chance(50));
        let is_stored =
            |this: &Self, root: &Root| root.place.ty == matrix && this.in_buffer(root.variable);
        let root = (lanes == rows || lanes == columns).then(|| self.root(is_stored))??;
        let matrix = self.instance(root.place, Indices::Constant);
        let vector =
            self.value(Ty::Vector(Float, if is_on_the_left { columns } else { rows }), depth);
        Some(Op::Product.of(ty, if is_on_the_left { [matrix, vector] } else { [vector, matrix] }))
    }

    fn term(&mut self, ty: Ty, depth: u32) -> Expr {
        if let Some(product) = self.random.chance(30).then(|| self.transform(ty, depth)).flatten() {
            return product;
        }
        let (inner, vector) = (self.inner_size(), |lanes| Ty::Vector(Float, lanes));
        let (op, operands): (Op, &[Ty]) = match (self.random.below(12), ty) {
            (0, _) => (Op::Prefix("-"), &[ty]),
            (1, _) => (Op::Infix("*"), &[ty, ty]),
            (2, _) => (Op::Infix("*"), &self.random.pick(&[[ty, FLOAT], [FLOAT, ty]])),
            (3, _) => (Op::Infix(self.random.pick(&["+", "-"])), &[ty, ty]),
            (4, Ty::Matrix(columns, rows)) if columns == rows && !self.exact => {
                return self.inverse(columns);
            }
            (5, Ty::Matrix(..)) if !self.exact => return self.quotient(ty, depth),
            (4 | 5 | 9, Ty::Matrix(c, r)) => {
                (Op::BuiltIn("transpose", "transpose"), &[Ty::Matrix(r, c)])
            }
            (7 | 8, Ty::Matrix(c, r)) => (Op::Outer, &[vector(r), vector(c)]),
            (_, Ty::Matrix(c, r)) => (Op::Product, &[Ty::Matrix(inner, r), Ty::Matrix(c, inner)]),
            (4, _) => {
                let (name, count) = self.random.pick(&[("abs", 1), ("min", 2), ("max", 2)]);
                (Op::BuiltIn(name, name), &[ty, ty][..count])
            }
            (5, _) => {
                let half = self.value(ty, depth).infix("*", Expr::float(0.5));
                return built_in(self.random.pick(&["floor", "ceil", "trunc"]), ty, [half]);
            }
            (6..9, FLOAT) if !self.exact => {
                let square = Ty::Matrix(inner, inner);
                let small = Op::Wrap.of(square, [self.value(square, depth)]);
                return built_in("determinant", ty, [small.infix("-", Expr::float(16.0))]);
            }
            (_, FLOAT) => (Op::BuiltIn("dot", "dot"), &[vector(inner); 2]),
            (6, Ty::Vector(_, 3)) => (Op::BuiltIn("cross", "cross"), &[ty, ty]),
            (..9, _) => (Op::Product, &[vector(inner), Ty::Matrix(ty.lanes(), inner)]),
            _ => (Op::Product, &[Ty::Matrix(inner, ty.lanes()), vector(inner)]),
        };
        op.of(ty, operands.iter().map(|&operand| self.value(operand, depth)).collect::<Vec<_>>())
    }

    /// A division by powers of two, which rounds nothing if the division is correctly rounded.
    fn quotient(&mut self, ty: Ty, depth: u32) -> Expr {
        let (random, divisor) = (&mut self.random, [ty, FLOAT]);
        let divisor = random.pick(&divisor);
        let divisor = Expr::constant(&self.program.types, divisor, &mut |_| 1 << random.below(3));
        self.value(ty, depth).infix("/", divisor)
    }

    /// Inverts a matrix whose determinant is a power of two, so all formulas agree on the result.
    fn inverse(&mut self, size: u32) -> Expr {
        let ty = Ty::Matrix(size, size);
        let triangles = [true, false].map(|upper| {
            let cells = (0..size * size).map(|at| match (at / size, at % size) {
                (column, row) if column == row => Expr::number(Float, 1 + i32::from(upper)),
                (column, row) if (row < column) != upper => Expr::float(0.0),
                _ => self.value(UINT, 0).infix("&", Expr::number(Uint, 3)).convert(FLOAT),
            });
            Op::Construct.of(ty, cells.collect::<Vec<_>>())
        });
        Op::Inverse.of(ty, [Op::Product.of(ty, triangles)]).infix("*", Expr::float(16.0))
    }

    pub(super) fn derivative(&mut self) -> Expr {
        let ty = Ty::Vector(Float, self.random.between(1, 4));
        let mut operand = self.quietly(|this| this.value(ty, 2));
        // The first input is a `vec4`, which makes the operand differ across the quad.
        let is_input = |variable: &Variable| variable.home == Home::Input(Wire::Location);
        if let Some(input) = self.program.variables.iter().position(is_input) {
            let lanes = self.descend(self.program.variable(input), ty, Indices::Constant, false);
            operand = operand.infix("+", lanes.infix("*", Expr::float(16.0)));
        }
        Op::Wrap.of(ty, [self.random.pick(&DERIVATIVES).of(ty, [operand])])
    }

    /// A float or vector that a driver may round in its own way.
    pub(super) fn inexact(&mut self, ty: Ty) -> Expr {
        let (glsl, hlsl, count) = self.random.pick(&INEXACT);
        let mut operand = || {
            let wrapped = Op::Wrap.of(ty, [self.value(ty, 1)]);
            wrapped.infix("*", Expr::float(0.125)).infix("+", Expr::float(1.0))
        };
        let operands: Vec<_> = (0..count).map(|_| operand()).collect();
        Op::BuiltIn(glsl, hlsl).of(ty, operands).infix("/", operand())
    }

    /// Stores wide arithmetic on a place straight back into it, as in `m = m * m`.
    pub(super) fn wide_store(&mut self, place: Expr) -> Expr {
        let ty = place.ty;
        let (op, operand) = match (self.random.below(8), ty) {
            (0 | 1, Ty::Matrix(size, _) | Ty::Vector(_, size @ 2..)) => {
                (Op::AssignProduct, Ty::Matrix(size, size))
            }
            (2, Ty::Matrix(size, _)) => {
                let right = self.value(Ty::Matrix(size, size), 0);
                return place.clone().assign(Op::Product.of(ty, [place, right]));
            }
            (3 | 4, _) => {
                (Op::Assign(self.random.pick(&["+", "-", "*"])), self.random.pick(&[ty, ty, FLOAT]))
            }
            _ => return place.assign(self.wide(ty, 0)),
        };
        op.of(ty, [place, self.value(operand, 1)])
    }
}
