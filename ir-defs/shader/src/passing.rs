//! Which calls can stay on the way to SPIR-V.

use crate::internal::*;

/// The most parameters that a function of SPIR-V may have.
const PARAMETER_LIMIT: usize = 255;

/// For each function, whether it must be inlined wherever it is called. `callees_first` has all functions.
pub fn must_be_inlined(p: &dyn Program, callees_first: &[Func]) -> Vec<bool> {
    let mut belongs_in_entry = vec![false; callees_first.len()];
    let is_for_entry: Vec<_> =
        (0..p.var_count()).map(|var| is_only_for_entry(p, Var::from_index(var))).collect();
    let mut calls = Vec::new();
    for &func in callees_first {
        let mut found = false;
        p.walk(p.function(func).body, &mut |inst| {
            let op = p.op(inst);
            if let Some(call) = op.to::<Call>() {
                found |= belongs_in_entry[call.function.index()];
                calls.push((func, call));
            }
            found |= needs_entry(p, op);
            op.visit(&mut |id| found |= id.var().is_some_and(|var| is_for_entry[var.index()]));
        });
        belongs_in_entry[func.index()] = found;
    }
    // A reference can be copied in and out if it is to a local that the callee has no other way to.
    let mut is_shared = vec![false; callees_first.len()];
    for &(caller, call) in calls.iter().rev() {
        let origins: List<_> = call.references.iter().map(|&place| p.origin(place)).collect();
        let is_own = |(at, origin): (usize, &Place)| {
            let is_local = origin.as_var().map_or(
                !is_shared[caller.index()] && p.function(caller).references.contains(origin),
                |var| p.variable_as::<Local>(var).is_some(),
            );
            is_local && !origins[..at].contains(origin)
        };
        is_shared[call.function.index()] |=
            origins.len() > PARAMETER_LIMIT || !origins.iter().enumerate().all(is_own);
    }
    let must = |(func, function): (Func, _)| {
        belongs_in_entry[func.index()] || is_shared[func.index()] || !has_plain_types(p, function)
    };
    p.functions().map(must).collect()
}

/// Whether an instruction is lowered or emitted with a view of the whole shader.
fn needs_entry(p: &dyn Program, op: &(dyn Operation + 'static)) -> bool {
    let offsets: Values = match (op.to::<Sample>(), op.to::<Gather>(), op.to::<Fetch>()) {
        (Some(sample), ..) => sample.offset.into_iter().collect(),
        (_, Some(gather), _) => gather.offsets.iter().copied().chain(gather.offset).collect(),
        (.., Some(fetch)) => fetch.offset.into_iter().collect(),
        _ => {
            return op.to::<Discard>().is_some()
                || op.to::<DriverCall>().is_some_and(|call| call.op.belongs_in_entry())
                || op.to::<EmitVertex>().is_some()
                || op.to::<EndPrimitive>().is_some();
        }
    };
    // An offset must be a constant, and may be an argument.
    offsets.iter().any(|&offset| p.known(offset).is_none())
}

/// Whether a global will be a local of the entry function: a copy of a signature, or a holder of images.
fn is_only_for_entry(p: &dyn Program, var: Var) -> bool {
    p.variable_as::<Signature>(var).is_some_and(|signature| !signature.fits_in_place(p, false))
        || p.variable_as::<Private>(var).is_some_and(|private| leaves(p, private.ty).is_none())
}

/// A reference may become both a parameter and a result, so it counts towards each.
fn has_plain_types(p: &dyn Program, function: &Function) -> bool {
    let fits = |own: &[TypeId]| {
        let references = function.references.iter().map(|&place| p.type_at(place));
        let count =
            own.iter().copied().chain(references).map(|ty| leaves(p, ty)).sum::<Option<usize>>();
        count.is_some_and(|count| count <= PARAMETER_LIMIT)
    };
    fits(&p.types_of(&p.block(function.body).params)) && fits(&function.results)
}

/// How many values a type is once its structs are split, if it is made of numbers.
fn leaves(p: &dyn Program, ty: TypeId) -> Option<usize> {
    let one = p.innermost(ty);
    match p.fields(one) {
        _ if !p.has_values(ty) || p.is_opaque(one) => None,
        Some(fields) => fields.into_iter().map(|field| leaves(p, field)).sum(),
        None => Some(1),
    }
}

pub(crate) fn first_unpassable_call(p: &dyn Program) -> Option<Inst> {
    if !p.may_have::<Call>() {
        return None;
    }
    match CallGraph::new(p).callees_first() {
        Ok(order) => {
            let must = must_be_inlined(p, &order);
            p.find(|inst| p.op(inst).to::<Call>().is_some_and(|call| must[call.function.index()]))
        }
        Err((recursive, _)) => Some(recursive),
    }
}
