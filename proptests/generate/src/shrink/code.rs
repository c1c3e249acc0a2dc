//! Edits statements and expressions.

use super::*;
use crate::types::{Scalar::*, *};

/// Edits the block of a numbered statement, given its position there. Counting starts in the
/// entry point, and goes backwards in each block, so uses go before their declarations.
fn at_statement(
    program: &Program,
    site: usize,
    mut edit: impl FnMut(&mut Block, usize),
) -> Option<Program> {
    let mut left = Some(site);
    let copy = edited(program, |copy| {
        each_block(copy, &mut |block| {
            let Some(position) = left else { return };
            left = position.checked_sub(block.len());
            if left.is_none() {
                edit(block, block.len() - 1 - position);
            }
        })
    });
    left.is_none().then_some(copy)
}

pub fn delete_statements(program: &Program, site: usize) -> Option<Vec<Program>> {
    let mut position = 0;
    let single = at_statement(program, site, |block, at| {
        position = at;
        block.remove(at);
    })?;
    // Two at once also removes a declaration together with its only use.
    let runs = [4, 2].into_iter().filter(|&run| run <= position + 1).filter_map(|run| {
        at_statement(program, site, |block, at| drop(block.drain(at + 1 - run..=at)))
    });
    Some(runs.chain([single]).collect())
}

pub fn simplify_statement(program: &Program, site: usize) -> Option<Vec<Program>> {
    let mut blocks = Vec::new();
    at_statement(program, site, |block, at| blocks = replacements(program, &block[at]))?;
    let variants = blocks.into_iter().filter_map(|mut new| {
        at_statement(program, site, |block, at| drop(block.splice(at..=at, new.drain(..))))
    });
    Some(variants.collect())
}

fn replacements(program: &Program, statement: &Stmt) -> Vec<Block> {
    let mut blocks = match statement {
        Stmt::If(test, then, otherwise) => {
            let opposite = Op::Prefix("!").of(BOOL, [test.clone()]);
            vec![
                then.clone(),
                otherwise.clone(),
                vec![Stmt::If(opposite, otherwise.clone(), vec![])],
            ]
        }
        Stmt::Loop(repeated) => loop_replacements(repeated),
        Stmt::Switch(selector, cases) => switch_replacements(selector, cases),
        Stmt::Let(id, Some(_)) => vec![vec![Stmt::Let(*id, None)]],
        Stmt::Eval(Expr { op: Op::Assign(""), ty, args }) => {
            let parts = (0..program.types.count(*ty).min(8)).map(|at| {
                let place = args[0].clone().part(&program.types, at);
                vec![Stmt::Eval(place.assign(part_of(program, &args[1], at)))]
            });
            parts.collect()
        }
        _ => Vec::new(),
    };
    for expression in statement.expressions() {
        expression.visit(&mut |inner| {
            if inner.op.is_store() || matches!(inner.op, Op::Call(_)) {
                blocks.push(vec![Stmt::Eval(inner.clone())]);
            }
            if let Op::Call(function) = inner.op {
                blocks.extend(inlined(program, statement, inner, &program.functions[function]));
            }
        });
    }
    blocks
}

fn loop_replacements(repeated: &Loop) -> Vec<Block> {
    let changes: [fn(&mut Loop); 5] = [
        |changed| changed.kind = LoopKind::For,
        |changed| changed.condition = None,
        |changed| changed.step = None,
        |changed| changed.limit = 1,
        |changed| changed.limit = changed.limit.min(2),
    ];
    let rounds = (0..=repeated.limit.min(2)).map(|round| {
        let mut body = repeated.body.clone();
        let counter = Op::Variable(repeated.counter);
        let mut fix = |value: &mut Expr| {
            value.rewrite(&mut |x| x.op = if x.op == counter { Op::Literal(round) } else { x.op })
        };
        body.iter_mut().for_each(|statement| statement.visit_mut(&mut fix));
        body
    });
    let changed = changes.map(|change| {
        let mut changed = repeated.clone();
        change(&mut changed);
        vec![Stmt::Loop(changed)]
    });
    rounds.chain(changed).collect()
}

fn switch_replacements(selector: &Expr, cases: &[(Option<u32>, Block)]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for at in 0..cases.len() {
        let run = cases[at..].iter().flat_map(|(_, body)| body);
        blocks.push(run.take_while(|inner| !matches!(inner, Stmt::Break)).cloned().collect());
        if cases.len() > 1 {
            let others = [&cases[..at], &cases[at + 1..]].concat();
            blocks.push(vec![Stmt::Switch(selector.clone(), others)]);
        }
        blocks.push(vec![Stmt::Switch(selector.clone(), vec![(None, cases[at].1.clone())])]);
    }
    blocks
}

/// A statement with the body of a function before it, in place of a call.
fn inlined(program: &Program, statement: &Stmt, call: &Expr, callee: &Function) -> Option<Block> {
    let arguments = || callee.parameters.iter().zip(&call.args);
    let mut block: Block = arguments()
        .map(|(&(passing, id), value)| {
            Stmt::Let(id, (passing != Passing::Out).then(|| value.clone()))
        })
        .chain(callee.body.iter().cloned())
        .collect();
    let result = match block.pop_if(|last| matches!(last, Stmt::Return(_))) {
        Some(Stmt::Return(result)) => result,
        _ => None,
    };
    block.extend(arguments().filter(|((passing, _), _)| *passing != Passing::In).map(
        |(&(_, id), place)| {
            Stmt::Eval(place.clone().assign(program.variable(id).convert(place.ty)))
        },
    ));
    if !matches!(statement, Stmt::Eval(whole) if whole == call) {
        let (mut rest, result) = (statement.clone(), result?);
        for expression in rest.expressions_mut() {
            expression.rewrite(&mut |inner| {
                if inner == call {
                    *inner = result.clone();
                }
            });
        }
        block.push(rest);
    }
    Some(block)
}

/// Edits a numbered expression, counting outermost first.
fn at_expression(
    program: &Program,
    site: usize,
    mut edit: impl FnMut(&mut Expr),
) -> Option<Program> {
    fn walk(value: &mut Expr, left: &mut Option<usize>, edit: &mut impl FnMut(&mut Expr)) {
        let Some(position) = *left else { return };
        *left = position.checked_sub(1);
        match left {
            None => edit(value),
            Some(_) => value.args.iter_mut().for_each(|arg| walk(arg, left, edit)),
        }
    }
    let mut left = Some(site);
    let copy = edited(program, |copy| {
        for statement in copy.functions.iter_mut().rev().flat_map(|function| &mut function.body) {
            statement.visit_mut(&mut |value| walk(value, &mut left, &mut edit));
        }
    });
    left.is_none().then_some(copy)
}

pub fn simplify_expression(program: &Program, site: usize) -> Option<Vec<Program>> {
    let mut values = Vec::new();
    at_expression(program, site, |value| values = simpler(program, value))?;
    let variants =
        values.iter().filter_map(|new| at_expression(program, site, |x| *x = new.clone()));
    Some(variants.collect())
}

fn simpler(program: &Program, value: &Expr) -> Vec<Expr> {
    let (ty, mut found) = (value.ty, Vec::new());
    if ty != Ty::Void {
        found.extend(constants(program, ty));
    }
    if ty.is_integer() && ty.is_scalar() {
        found.push(Op::Literal(2).of(ty, []));
    }
    let mut within = Vec::new();
    value.args.iter().for_each(|arg| arg.visit(&mut |inner| within.push(inner)));
    within.retain(|inner| !matches!(inner.op, Op::Literal(_)));
    found.extend(within.iter().filter(|inner| inner.ty == ty).take(8).map(|&inner| inner.clone()));
    if matches!(ty, Ty::Vector(Int | Uint | Bool, _)) {
        let convertible = within.iter().filter(|inner| inner.ty != ty && inner.ty.is_scalar());
        found.extend(convertible.take(4).map(|&inner| inner.clone().convert(ty)));
    }
    let parts = |whole: &Expr| 0..program.types.count(whole.ty).min(8);
    match (value.op, &value.args[..]) {
        (Op::Digest, [whole]) => {
            let smaller = parts(whole).map(|at| part_of(program, whole, at));
            let others = within.iter().skip(1).take(6).map(|&inner| inner.clone());
            for part in smaller.chain(others) {
                found.push(Op::Digest.of(ty, [part.clone()]));
                let deeper = parts(&part).map(|at| part_of(program, &part, at));
                found.extend(deeper.map(|deeper| Op::Digest.of(ty, [deeper])));
            }
        }
        (Op::Assign(_), [place, source]) if place.ty == source.ty => {
            found.push(place.clone().assign(source.clone()));
        }
        (Op::Field(at), [whole]) => found.push(part_of(program, whole, at)),
        _ => {}
    }
    found.retain(|new| new != value);
    found
}
