//! The typed tree that is generated, printed and shrunk.
//!
//! What keeps an operation defined is part of the operation, so shrinking cannot remove it: the
//! printer reduces an index to its range, masks a shift, and makes a divisor positive.

use crate::Stage;
use crate::types::*;

/// Which operands of `&&`, `||` or `?:` run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluation {
    /// They have no effects, so it does not matter.
    Either,
    /// Those that decide the result, as in GLSL. HLSL needs statements for it.
    Lazy,
    /// All, as in HLSL.
    Eager,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Literal(u32),
    Variable(usize),
    Field(u32),
    /// A `direct` index that is a variable is known to be in range.
    Index {
        direct: bool,
    },
    Swizzle([u8; 4]),
    /// HLSL's matrix swizzle. Cells are numbered in the order of a constructor's arguments.
    Cells([u8; 4]),
    /// An aggregate from its parts, or a vector or matrix from any pieces.
    Construct,
    /// An aggregate from the components of any values, or from one scalar.
    Flatten,
    /// Changes the scalar, broadcasts or truncates. An `implicit` one is left unsaid if possible.
    Convert {
        implicit: bool,
    },
    /// GLSL's matrix from a scalar or from a matrix of any size.
    Resize,
    /// Floats from the low five bits of whole numbers.
    Wrap,
    /// A hash of all components.
    Digest,
    /// A value whose components follow from a seed.
    Fill,
    Length,
    Prefix(&'static str),
    /// Works on each component, as do comparisons.
    Infix(&'static str),
    Compare(&'static str),
    /// The product of linear algebra.
    Product,
    Outer,
    Inverse,
    /// `==` or `!=` on whole values.
    Equal(&'static str),
    Logic(&'static str, Evaluation),
    Select(Evaluation),
    /// A function's names in GLSL and in HLSL.
    BuiltIn(&'static str, &'static str),
    Call(usize),
    /// Has the operator of a compound assignment, or an empty one.
    Assign(&'static str),
    /// GLSL's `*=` by a matrix.
    AssignProduct,
    Step {
        operator: &'static str,
        prefix: bool,
    },
    Atomic(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub ty: Ty,
    pub args: Vec<Expr>,
}

impl Op {
    pub fn of(self, ty: Ty, args: impl Into<Vec<Expr>>) -> Expr {
        Expr { op: self, ty, args: args.into() }
    }

    /// Whether it names a part of its first operand.
    pub fn is_access(self) -> bool {
        matches!(self, Op::Field(_) | Op::Index { .. } | Op::Swizzle(_) | Op::Cells(_))
    }

    /// Whether it writes to its first operand.
    pub fn is_store(self) -> bool {
        matches!(self, Op::Assign(_) | Op::AssignProduct | Op::Step { .. } | Op::Atomic(_))
    }

    pub fn is_lazy(self) -> bool {
        matches!(self, Op::Logic(_, Evaluation::Lazy) | Op::Select(Evaluation::Lazy))
    }
}

impl Expr {
    pub fn number(scalar: Scalar, value: i32) -> Expr {
        let bits = match scalar {
            Scalar::Bool => value as u32 & 1,
            Scalar::Int | Scalar::Uint => value as u32,
            Scalar::Float => (value as f32).to_bits(),
        };
        Op::Literal(bits).of(Ty::Vector(scalar, 1), [])
    }

    pub fn float(value: f32) -> Expr {
        Op::Literal(value.to_bits()).of(FLOAT, [])
    }

    /// A constant, given each of its components in turn.
    pub fn constant(types: &Types, ty: Ty, next: &mut impl FnMut(Scalar) -> i32) -> Expr {
        if let Ty::Vector(scalar, 1) = ty {
            return Expr::number(scalar, next(scalar));
        }
        let parts = types.parts(ty).map(|part| Expr::constant(types, part, next));
        Op::Construct.of(ty, parts.collect::<Vec<_>>())
    }

    pub fn infix(self, operator: &'static str, right: Expr) -> Expr {
        Op::Infix(operator).of(self.ty, [self, right])
    }

    pub fn assign(self, value: Expr) -> Expr {
        Op::Assign("").of(self.ty, [self, value])
    }

    pub fn convert(self, ty: Ty) -> Expr {
        if self.ty == ty { self } else { Op::Convert { implicit: false }.of(ty, [self]) }
    }

    pub fn index(self, types: &Types, index: Expr, direct: bool) -> Expr {
        Op::Index { direct }.of(types.part(self.ty, 0), [self, index])
    }

    pub fn part(self, types: &Types, at: u32) -> Expr {
        match self.ty {
            Ty::Struct(_) => Op::Field(at).of(types.part(self.ty, at), [self]),
            _ => self.index(types, Expr::number(Scalar::Int, at as i32), false),
        }
    }

    /// The variable that this is, or is a part of.
    pub fn root(&self) -> Option<usize> {
        match self.op {
            Op::Variable(id) => Some(id),
            op if op.is_access() => self.args[0].root(),
            _ => None,
        }
    }

    /// Visits this expression and all within it, outermost first.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.args.iter().for_each(|arg| arg.visit(visit));
    }

    /// Visits this expression and all within it, innermost first.
    pub fn rewrite(&mut self, rewrite: &mut impl FnMut(&mut Expr)) {
        self.args.iter_mut().for_each(|arg| arg.rewrite(rewrite));
        rewrite(self);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    For,
    While,
    Do,
    /// Has no condition in its head, and starts with a conditional `break`.
    Endless,
}

/// A loop whose counter, which the body cannot write, ends it after `limit` rounds.
#[derive(Clone, Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub counter: usize,
    pub limit: u32,
    pub condition: Option<Expr>,
    /// Only a `for` prints it.
    pub step: Option<Expr>,
    pub body: Block,
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(usize, Option<Expr>),
    Eval(Expr),
    If(Expr, Block, Block),
    Loop(Loop),
    /// The default has no label.
    Switch(Expr, Vec<(Option<u32>, Block)>),
    Return(Option<Expr>),
    Break,
    Continue,
    Discard,
    Barrier,
    EmitVertex,
    EndPrimitive,
}

/// Writes the accessors of a statement's own expressions and blocks, shared or mutable.
macro_rules! children {
    ($expressions:ident, $blocks:ident, $iter:ident, $($borrow:tt)+) => {
        pub fn $expressions($($borrow)+ self) -> impl Iterator<Item = $($borrow)+ Expr> {
            let (first, second) = match self {
                Stmt::Let(_, value) | Stmt::Return(value) => (value.$iter().next(), None),
                Stmt::Eval(value) | Stmt::If(value, ..) | Stmt::Switch(value, _) => {
                    (Some(value), None)
                }
                Stmt::Loop(Loop { condition, step, .. }) => {
                    (condition.$iter().next(), step.$iter().next())
                }
                _ => (None, None),
            };
            first.into_iter().chain(second)
        }

        pub fn $blocks($($borrow)+ self) -> Vec<$($borrow)+ Block> {
            match self {
                Stmt::If(_, then, otherwise) => vec![then, otherwise],
                Stmt::Loop(Loop { body, .. }) => vec![body],
                Stmt::Switch(_, cases) => cases.$iter().map(|(_, body)| body).collect(),
                _ => Vec::new(),
            }
        }
    };
}

impl Stmt {
    children!(expressions, blocks, iter, &);
    children!(expressions_mut, blocks_mut, iter_mut, &mut);

    /// Visits each expression that is not an operand, in nested blocks too.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.expressions().for_each(&mut *visit);
        self.blocks().into_iter().flatten().for_each(|inner| inner.visit(visit));
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.expressions_mut().for_each(&mut *visit);
        self.blocks_mut().into_iter().flatten().for_each(|inner| inner.visit_mut(visit));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    Location,
    Position,
    Clip,
    Cull,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Local,
    Counter,
    Private,
    Shared,
    Uniform,
    Storage,
    /// The only member of the storage buffer. Its type has the elements that are used.
    RuntimeArray,
    Input(Wire),
    Output(Wire),
    Patch,
    /// The number of the invocation or vertex.
    Id,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub home: Home,
    pub ty: Ty,
    /// The constant that a private variable or a buffer's member starts with.
    pub initial: Option<Expr>,
    /// The order of a buffer's member that is a matrix or an array of them.
    pub row_major: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub parameters: Vec<(Passing, usize)>,
    pub result: Ty,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub stage: Stage,
    /// The size of the workgroup or of the output patch.
    pub invocations: u32,
    pub types: Types,
    pub variables: Vec<Variable>,
    /// Each calls only earlier ones, and the last is the entry point.
    pub functions: Vec<Function>,
}

/// Which variables and functions the entry point reaches.
#[derive(Clone)]
pub struct Usage {
    pub variables: Vec<bool>,
    pub functions: Vec<bool>,
}

impl Program {
    pub fn variable(&self, id: usize) -> Expr {
        Op::Variable(id).of(self.variables[id].ty, [])
    }

    /// Whether a variable is an array with an element for each vertex.
    pub fn is_per_vertex(&self, home: Home) -> bool {
        matches!(
            (self.stage, home),
            (Stage::Geometry, Home::Input(_))
                | (Stage::TessControl, Home::Input(_) | Home::Output(_))
        )
    }

    pub fn usage(&self) -> Usage {
        let mut variables = vec![false; self.variables.len()];
        let mut functions = vec![false; self.functions.len()];
        functions[self.functions.len() - 1] = true;
        for (id, function) in self.functions.iter().enumerate().rev() {
            for statement in if functions[id] { &function.body[..] } else { &[] } {
                statement.visit(&mut |expression| {
                    expression.visit(&mut |inner| match inner.op {
                        Op::Variable(id) => variables[id] = true,
                        Op::Call(id) => functions[id] = true,
                        _ => {}
                    })
                });
            }
        }
        Usage { variables, functions }
    }

    /// The variables in use whose home passes a test, in order.
    pub fn used(&self, usage: &Usage, test: impl Fn(Home) -> bool) -> Vec<(usize, &Variable)> {
        let all = self.variables.iter().enumerate();
        all.filter(|(id, variable)| usage.variables[*id] && test(variable.home)).collect()
    }
}
