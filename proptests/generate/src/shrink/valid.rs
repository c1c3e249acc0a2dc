//! Checks the rules of the two languages that an edit could break.

use crate::layout::languages_agree;
use crate::tree::*;
use crate::types::*;

pub fn is_valid(program: &Program, usage: &Usage) -> bool {
    let types = &program.types;
    let used = program.functions.iter().zip(&usage.functions).filter(|(_, used)| **used);
    let buffers = [Home::Uniform, Home::Storage, Home::RuntimeArray];
    program
        .used(usage, |home| buffers.contains(&home))
        .iter()
        .all(|v| has_one_layout(types, v.1.ty))
        && used.into_iter().all(|(function, _)| {
            let scope = function.parameters.iter().map(|parameter| parameter.1).collect();
            let mut checker = Checker { program, result: function.result, scope };
            checker.block(&function.body, Jumps::default())
                && (function.result == Ty::Void || returns(&function.body))
        })
}

fn has_one_layout(types: &Types, ty: Ty) -> bool {
    let Ty::Struct(id) = types.innermost(ty) else { return true };
    let fields = &types.structs[id];
    languages_agree(types, fields) && fields.iter().all(|&field| has_one_layout(types, field))
}

fn returns(block: &Block) -> bool {
    match block.last() {
        Some(Stmt::If(_, then, otherwise)) => returns(then) && returns(otherwise),
        last => matches!(last, Some(Stmt::Return(_))),
    }
}

#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: bool,
    continues: bool,
}

/// Where an expression stands. Some operations need statements in one of the languages.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Operand,
    Test,
    Initialiser,
    Statement,
    /// It is indexed, or its length is taken.
    Indexed,
}

struct Checker<'a> {
    program: &'a Program,
    result: Ty,
    scope: Vec<usize>,
}

impl Checker<'_> {
    fn block(&mut self, block: &Block, jumps: Jumps) -> bool {
        let outer = self.scope.len();
        let valid = block.iter().all(|statement| self.statement(statement, jumps));
        self.scope.truncate(outer);
        valid
    }

    fn declare(&mut self, id: usize) -> bool {
        let new = !self.scope.contains(&id);
        self.scope.push(id);
        new
    }

    fn statement(&mut self, statement: &Stmt, jumps: Jumps) -> bool {
        match statement {
            Stmt::Let(id, value) => {
                let ty = self.program.variables[*id].ty;
                value.iter().all(|x| x.ty == ty && self.expression(x, Position::Initialiser))
                    && self.declare(*id)
            }
            Stmt::Eval(value) => self.effect(value),
            Stmt::If(test, then, otherwise) => {
                test.ty == BOOL
                    && self.expression(test, Position::Test)
                    && self.block(then, jumps)
                    && self.block(otherwise, jumps)
            }
            Stmt::Loop(Loop { counter, condition, step, body, .. }) => {
                condition.iter().all(|x| x.ty == BOOL && self.expression(x, Position::Operand))
                    && self.declare(*counter)
                    && step.iter().all(|step| self.effect(step))
                    && self.block(body, Jumps { breaks: true, continues: true })
            }
            Stmt::Switch(selector, cases) => {
                matches!(selector.ty, INT | UINT)
                    && self.expression(selector, Position::Operand)
                    && cases.iter().all(|case| self.block(&case.1, Jumps { breaks: true, ..jumps }))
            }
            Stmt::Return(None) => self.result == Ty::Void,
            Stmt::Return(Some(x)) => x.ty == self.result && self.expression(x, Position::Operand),
            Stmt::Break => jumps.breaks,
            Stmt::Continue => jumps.continues,
            Stmt::Discard | Stmt::Barrier | Stmt::EmitVertex | Stmt::EndPrimitive => true,
        }
    }

    fn effect(&self, value: &Expr) -> bool {
        (value.op.is_store() || matches!(value.op, Op::Call(_)))
            && self.expression(value, Position::Statement)
    }

    fn expression(&self, value: &Expr, position: Position) -> bool {
        let (types, args) = (&self.program.types, &value.args[..]);
        let own = match value.op {
            Op::Variable(id) => {
                let home = self.program.variables[id].home;
                let open = home == Home::RuntimeArray || self.program.is_per_vertex(home);
                (!matches!(home, Home::Local | Home::Counter) || self.scope.contains(&id))
                    && (!open || position == Position::Indexed)
            }
            Op::Length => matches!(args[0].op, Op::Variable(_)),
            Op::Flatten => {
                let given: u32 = args.iter().map(|arg| types.components(arg.ty)).sum();
                let wanted = types.components(value.ty);
                match args {
                    [only] if only.ty.is_aggregate() => given >= wanted,
                    _ => given == wanted || given == 1,
                }
            }
            Op::Call(id) => {
                self.program.functions[id].parameters.iter().zip(args).all(|(p, arg)| {
                    let ty = self.program.variables[p.1].ty;
                    let converts =
                        p.0 == Passing::Out && ty.is_integer() && arg.ty == ty.of(Scalar::Uint);
                    (arg.ty == ty || converts) && (p.0 == Passing::In || self.is_place(arg))
                })
            }
            Op::Atomic(name) => {
                let home = args[0].root().map(|id| self.program.variables[id].home);
                // HLSL has no exchange without a result.
                (position == Position::Initialiser
                    || position == Position::Statement && name != "Exchange")
                    && matches!(home, Some(Home::Shared | Home::Storage | Home::RuntimeArray))
            }
            Op::Assign("") if matches!(args[0].op, Op::Cells(_)) => {
                position == Position::Statement && self.is_place(&args[0].args[0])
            }
            op if op.is_store() => self.is_place(&args[0]),
            op if op.is_lazy() => matches!(position, Position::Test | Position::Initialiser),
            _ => true,
        };
        own && args.iter().enumerate().all(|(at, arg)| {
            let position = match value.op {
                Op::Index { .. } | Op::Length if at == 0 => Position::Indexed,
                op if op.is_lazy() => Position::Test,
                _ => Position::Operand,
            };
            arg.ty != Ty::Void && self.expression(arg, position)
        })
    }

    fn is_place(&self, place: &Expr) -> bool {
        let home = |id: usize| self.program.variables[id].home;
        match (place.op, place.args.first().map(|base| base.op)) {
            (Op::Variable(id), _) => {
                !matches!(home(id), Home::Counter | Home::Uniform | Home::Input(_) | Home::Id)
            }
            (_, Some(Op::Variable(id))) if self.program.is_per_vertex(home(id)) => {
                let own =
                    |index: &Expr| matches!(index.op, Op::Variable(id) if home(id) == Home::Id);
                place.op == Op::Index { direct: true }
                    && own(&place.args[1])
                    && self.is_place(&place.args[0])
            }
            (Op::Swizzle(lanes), _) => {
                let lanes = &lanes[..place.ty.lanes() as usize];
                (1..lanes.len()).all(|at| !lanes[..at].contains(&lanes[at]))
                    && self.is_place(&place.args[0])
            }
            (Op::Field(_) | Op::Index { .. }, _) => self.is_place(&place.args[0]),
            _ => false,
        }
    }
}
