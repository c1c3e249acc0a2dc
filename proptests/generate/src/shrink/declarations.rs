//! Edits variables, functions, types and inputs, together with their uses.

use super::*;
use crate::Stage;
use crate::types::*;

fn rewrite(program: &mut Program, mut rewrite: impl FnMut(&mut Expr)) {
    each_expression(program, &mut |value| value.rewrite(&mut rewrite));
}

pub fn narrow_workgroup(program: &Program, site: usize) -> Option<Vec<Program>> {
    let count = site as u32 + 1;
    let counted = matches!(program.stage, Stage::Compute | Stage::TessControl);
    (counted && count < program.invocations)
        .then(|| vec![edited(program, |copy| copy.invocations = count)])
}

pub fn simplify_variable(program: &Program, id: usize) -> Option<Vec<Program>> {
    let Variable { home, ty, initial, .. } = program.variables.get(id)?;
    let usage = program.usage();
    if !usage.variables[id] {
        return Some(Vec::new());
    }
    let mut values = Vec::from_iter(initial.clone());
    edited(program, |copy| {
        each_block(copy, &mut |block| {
            values.extend(block.iter().filter_map(|statement| match statement {
                Stmt::Let(declared, value) if *declared == id => value.clone(),
                _ => None,
            }))
        })
    });
    values.extend(constants(program, *ty));
    let twins = program.used(&usage, |_| true).into_iter().filter(|v| v.0 != id && v.1.ty == *ty);
    values.extend(twins.take(4).map(|(twin, _)| program.variable(twin)));
    let mut variants: Vec<_> = values.iter().map(|value| replaced(program, id, value)).collect();
    let fixed = matches!(home, Home::Input(wire) | Home::Output(wire) if *wire != Wire::Location);
    if !fixed && !program.is_per_vertex(*home) {
        let parts = 0..program.types.count(*ty).min(4);
        variants.extend(parts.filter_map(|at| narrowed(program, id, at)));
    }
    Some(variants)
}

/// Reads a value in place of a variable. Stores to it go too, unless the value is a place.
fn replaced(program: &Program, id: usize, value: &Expr) -> Program {
    edited(program, |copy| {
        each_block(copy, &mut |block| {
            block.retain(|statement| match statement {
                Stmt::Let(declared, _) => *declared != id,
                Stmt::Eval(Expr { op, args, .. }) if op.is_store() && value.root().is_none() => {
                    args[0].root() != Some(id)
                }
                _ => true,
            })
        });
        rewrite(copy, |used| {
            if used.op == Op::Variable(id) {
                *used = value.clone();
            }
        });
    })
}

/// Keeps one part of a variable, if no use needs the whole.
fn narrowed(program: &Program, id: usize, at: u32) -> Option<Program> {
    let Variable { home, ty: whole, .. } = program.variables[id];
    let ty = program.types.part(whole, at);
    let (old, new) = (program.variable(id), Op::Variable(id).of(ty, []));
    let mut copy = program.clone();
    let variable = &mut copy.variables[id];
    variable.ty = ty;
    variable.initial = variable.initial.as_ref().map(|value| part_of(program, value, at));
    variable.home = if home == Home::RuntimeArray { Home::Storage } else { home };
    each_block(&mut copy, &mut |block| {
        for statement in block {
            match statement {
                Stmt::Let(declared, Some(value)) if *declared == id => {
                    *value = part_of(program, value, at);
                }
                Stmt::Eval(store) if store.op == Op::Assign("") && store.args[0] == old => {
                    *store = new.clone().assign(part_of(program, &store.args[1], at));
                }
                _ => {}
            }
        }
    });
    rewrite(&mut copy, |used| match used.op {
        Op::Digest if used.args[0] == old => used.args[0] = new.clone(),
        op if op.is_access() && used.ty == ty && used.args[0] == old => *used = new.clone(),
        _ => {}
    });
    let mut whole_is_used = false;
    rewrite(&mut copy, |used| whole_is_used |= *used == old);
    (!whole_is_used).then_some(copy)
}

pub fn simplify_function(program: &Program, id: usize) -> Option<Vec<Program>> {
    let function = program.functions.get(id)?;
    if function.body.is_empty() && !program.usage().functions[id] {
        return Some(Vec::new());
    }
    let edit_calls = |copy: &mut Program, edit: &dyn Fn(&mut Expr)| {
        rewrite(copy, |call| {
            if call.op == Op::Call(id) {
                edit(call);
            }
        })
    };
    let mut variants = vec![edited(program, |copy| {
        copy.functions[id].result = Ty::Void;
        edit_calls(copy, &|call| call.ty = Ty::Void);
        drop_results(&mut copy.functions[id].body);
    })];
    for (at, &(_, parameter)) in function.parameters.iter().enumerate() {
        let [zero, counting] = constants(program, program.variables[parameter].ty);
        let bases = [replaced(program, parameter, &zero), replaced(program, parameter, &counting)];
        variants.extend(bases.map(|mut copy| {
            copy.functions[id].parameters.remove(at);
            edit_calls(&mut copy, &|call| drop(call.args.remove(at)));
            copy
        }));
        variants.push(edited(program, |copy| copy.functions[id].parameters[at].0 = Passing::In));
    }
    Some(variants)
}

fn drop_results(block: &mut Block) {
    for statement in block {
        if let Stmt::Return(value) = statement {
            *value = None;
        }
        statement.blocks_mut().into_iter().for_each(drop_results);
    }
}

pub fn simplify_type(program: &Program, site: usize) -> Option<Vec<Program>> {
    if let Some(fields) = program.types.structs.get(site) {
        let droppable = if fields.len() > 1 { 0..fields.len() } else { 0..0 };
        return Some(droppable.filter_map(|at| without_field(program, site, at)).collect());
    }
    let id = site - program.types.structs.len();
    let &(_, length) = program.types.arrays.get(id)?;
    let lengths = [1, length / 2, length - 1].into_iter().filter(|&new| 0 < new && new < length);
    let shortened = lengths.map(|length| {
        edited(program, |copy| {
            copy.types.arrays[id].1 = length;
            rewrite(copy, |value| {
                if (value.op, value.ty) == (Op::Construct, Ty::Array(id)) {
                    value.args.truncate(length as usize);
                }
            });
        })
    });
    Some(shortened.collect())
}

fn without_field(program: &Program, id: usize, at: usize) -> Option<Program> {
    let (mut copy, mut used) = (program.clone(), false);
    copy.types.structs[id].remove(at);
    rewrite(&mut copy, |value| match &mut value.op {
        Op::Construct if value.ty == Ty::Struct(id) => drop(value.args.remove(at)),
        Op::Field(field) if value.args[0].ty == Ty::Struct(id) => {
            used |= *field as usize == at;
            *field -= u32::from(*field as usize > at);
        }
        _ => {}
    });
    (!used).then_some(copy)
}

/// Zeroes a variable's initial value, or a part of it.
pub fn zero_constant(program: &Program, site: usize) -> Option<Vec<Program>> {
    fn walk(value: &mut Expr, left: &mut Option<usize>) {
        let mut zero = true;
        value.visit(&mut |part| zero &= matches!(part.op, Op::Construct | Op::Literal(0)));
        let Some(position) = left.filter(|_| !zero) else { return };
        *left = position.checked_sub(1);
        match left {
            None => value.rewrite(&mut |part| {
                part.op = if part.args.is_empty() { Op::Literal(0) } else { part.op }
            }),
            Some(_) => value.args.iter_mut().for_each(|part| walk(part, left)),
        }
    }
    let (mut copy, mut left) = (program.clone(), Some(site));
    copy.variables.iter_mut().flat_map(|v| &mut v.initial).for_each(|x| walk(x, &mut left));
    left.is_none().then(|| vec![copy])
}
