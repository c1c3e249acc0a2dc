//! Whether a pass has kept what a shader tells the driver, which no run shows.

use nanopass::{Access, Def, Form, Keyword};
use nanoshade_analyze::{marked_non_uniform, surely_non_uniform};
use nanoshade_ir::prelude::*;
use nanoshade_ir::run::{Bound, Carrier, Interface};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The first thing that `after` declares differently from `before`, to the shader's harm.
pub fn difference(before: &dyn Program, after: &dyn Program) -> Option<String> {
    let [old, new] = [before, after].map(|p| p.shader_header().requirements.len());
    difference_from_peer(before, after)
        .or_else(|| (old > new).then(|| "a requirement of an intrinsic is lost".into()))
}

/// The same for what another compiler has made, which may have no intrinsic where the source has one.
pub fn difference_from_peer(before: &dyn Program, after: &dyn Program) -> Option<String> {
    let [old, new] = [before, after].map(Interface::of);
    header(before, after)
        .or_else(|| wires(&old, &new))
        .or_else(|| resources(&old, &new, after))
        .or_else(|| payloads(before, after))
        .or_else(|| pointees(before, after))
        .or_else(|| marks(before, after))
}

/// The names of specialisation constants do not matter, so sizes are compared with those at their defaults and at other values.
fn is_same_mode(one: &Mode, other: &Mode) -> bool {
    let sizes = |mode: &Mode| {
        let Mode::LocalSize(x, y, z) = mode else { return None };
        Some([x, y, z].map(|size| {
            (
                size.count(),
                size.spec().map(|spec| spec.compute(&|id, _| id.wrapping_add(1000).into())),
            )
        }))
    };
    one == other || sizes(one).is_some_and(|own| Some(own) == sizes(other))
}

fn header(before: &dyn Program, after: &dyn Program) -> Option<String> {
    let (old, new) = (before.shader_header(), after.shader_header());
    let discards = || {
        before
            .find(|inst| {
                before.op(inst).to::<Discard>().is_some()
                    || before.op(inst).to::<DiscardIf>().is_some()
            })
            .is_some()
    };
    let lacks = |one: &Header, other: &Header| {
        one.modes
            .iter()
            .find(|mode| !other.modes.iter().any(|own| is_same_mode(mode, own)))
            .cloned()
    };
    if let Some(mode) = lacks(old, new) {
        return Some(format!("the mode {mode:?} is lost"));
    } else if let Some(mode) = lacks(new, old) {
        return Some(format!("the mode {mode:?} is new"));
    }
    let changes = [
        (old.stage != new.stage, "the stage has changed"),
        (old.demotes && !new.demotes && discards(), "a discard no longer demotes"),
        (old.vulkan_memory_model && !new.vulkan_memory_model, "Vulkan's memory model is lost"),
    ];
    changes.into_iter().find(|(has_changed, _)| *has_changed).map(|(_, what)| what.into())
}

fn wires(old: &Interface, new: &Interface) -> Option<String> {
    let new: BTreeMap<_, _> = new
        .wires
        .iter()
        .map(|&(direction, _, carrier)| ((direction == Direction::In, carrier.wire), carrier))
        .collect();
    old.wires.iter().find_map(|&(direction, _, old)| {
        let differs =
            |new: &&Carrier| new.scalar != old.scalar || !new.manner.stands_for(old.manner);
        let new = new.get(&(direction == Direction::In, old.wire)).filter(differs)?;
        let [was, is] = [&old, new].map(|of| format!("{} {:?}", of.scalar.keyword(), of.manner));
        Some(format!("{:?} goes {} as {is}, and went as {was}", old.wire, direction.keyword()))
    })
}

fn resources(old: &Interface, new: &Interface, after: &dyn Program) -> Option<String> {
    let is_at = |one: &Bound, other: &Bound| match (one, other) {
        (Bound::Image(one, ..), Bound::Image(other, ..)) => one == other,
        _ => one == other,
    };
    old.resources.iter().find_map(|(bound, was)| {
        // Several variables may share a binding.
        let same = |all: &'_ Interface| {
            all.resources
                .iter()
                .filter(|(other, _)| is_at(bound, other))
                .cloned()
                .collect::<Vec<_>>()
        };
        let (aliases, candidates) = (same(old), same(new));
        if candidates.len() != aliases.len() {
            return None;
        }
        let harm = |(other, is): &(Bound, Vec<Qualifier>)| {
            let lost = was.iter().find(|said| must_stay(said) && !is.contains(said));
            let untrue = is.iter().find(|said| !was.contains(said) && !holds(said, bound, after));
            let retyped = (other != bound).then(|| format!("{bound:?} is now {other:?}"));
            retyped
                .or(lost.map(|said| format!("{bound:?} is no longer {said:?}")))
                .or(untrue.map(|said| format!("{bound:?} is now said to be {said:?}")))
        };
        candidates.iter().map(harm).collect::<Option<Vec<_>>>()?.pop()
    })
}

/// Whether a driver may do harm if it is not told a qualifier.
fn must_stay(said: &Qualifier) -> bool {
    said.admits_other_writers() || matches!(said, Qualifier::NonPrivate | Qualifier::Heap(_))
}

/// The other shader declares the same type, so one that a pass has changed no longer fits, even where it is unused.
fn payloads(before: &dyn Program, after: &dyn Program) -> Option<String> {
    let all = |p: &dyn Program| {
        let payloads = p.globals().iter().filter_map(|&var| p.variable_as::<Payload>(var));
        Vec::from_iter(payloads.map(|of| (of.class, p.components(of.ty))))
    };
    let (old, new) = (all(before), all(after));
    let is_known = |class| old.iter().any(|(own, _)| own == class);
    let (class, _) = new.iter().find(|payload| is_known(&payload.0) && !old.contains(payload))?;
    Some(format!("a payload of the class {class:?} has another type"))
}

/// Addresses cannot be matched one by one, so this only sees what was true of all of them, or of none.
fn pointees(before: &dyn Program, after: &dyn Program) -> Option<String> {
    fn all(p: &dyn Program) -> Vec<&[Qualifier]> {
        let mut all = Vec::new();
        if p.may_have::<Pointee>() {
            p.walk_all(&mut |inst| {
                all.extend(p.op(inst).to::<Pointee>().map(|of| &*of.qualifiers))
            });
        }
        all
    }
    let (old, new) = (all(before), all(after));
    let is_of_all = |all: &[&[Qualifier]], said| all.iter().all(|own| own.contains(said));
    let is_of_any = |all: &[&[Qualifier]], said| all.iter().any(|own| own.contains(said));
    let is_lost = |said| must_stay(said) && is_of_all(&old, said) && !is_of_all(&new, said);
    if let Some(said) = old.first()?.iter().find(|&said| is_lost(said)) {
        return Some(format!("the memory at an address is no longer {said:?}"));
    }
    (is_of_any(&new, &Qualifier::Restrict) && !is_of_any(&old, &Qualifier::Restrict))
        .then(|| "the memory at an address is now said to be Restrict".into())
}

/// Whether a pass can know a qualifier to be true of a resource.
fn holds(said: &Qualifier, bound: &Bound, p: &dyn Program) -> bool {
    let is_it = |access| match (access, bound) {
        (Access::Place(place), Bound::Buffer(kind)) => p
            .root(place)
            .and_then(|var| p.variable_as::<Buffer>(var))
            .is_some_and(|buffer| buffer.kind == *kind),
        (access, Bound::Image(..)) => access == Access::Anything,
        _ => false,
    };
    match said {
        Qualifier::Restrict | Qualifier::Relaxed | Qualifier::Scope(_) | Qualifier::Heap(_) => {
            false
        }
        Qualifier::ReadOnly => p.find(|inst| is_it(p.op(inst).effects().writes)).is_none(),
        Qualifier::WriteOnly => p.find(|inst| is_it(p.op(inst).effects().reads)).is_none(),
        _ => true,
    }
}

fn marks(before: &dyn Program, after: &dyn Program) -> Option<String> {
    if !before.may_have::<NonUniform>() || !after.ir().has(NonUniform::INFO) {
        return None;
    }
    let (old, new) = (
        marked_arrays(before, surely_non_uniform(before)),
        marked_arrays(after, marked_non_uniform(after)),
    );
    let (binding, _) =
        new.iter().find(|&(binding, &is_marked)| !is_marked && old.get(binding) == Some(&true))?;
    Some(format!("an index of the array at {binding:?} is no longer marked `NonUniform`"))
}

/// For each array of descriptors with an index that varies, whether each such index says so.
fn marked_arrays(p: &dyn Program, marked: FxHashSet<Def>) -> BTreeMap<Binding, bool> {
    let (uniformity, mut arrays) = (Uniformity::of(p), BTreeMap::new());
    // A mark on an image or a sampler itself covers the index that chose it.
    let marks_handles = p
        .find(|inst| {
            p.op(inst).to::<NonUniform>().is_some_and(|mark| p.is_opaque(p.type_of(mark.value)))
        })
        .is_some();
    p.walk_all(&mut |inst| {
        let op = p.op(inst);
        let indexed = match (op.to(), op.to(), op.to()) {
            (Some(&ElementOf { base, index }), ..) => base.as_var().map(|var| (var, index)),
            (_, Some(&Offset { variable, descriptor, .. }), _) => {
                descriptor.map(|index| (variable, index))
            }
            (.., Some(Slot { variable, indices })) => {
                indices.first().map(|&index| (*variable, index))
            }
            _ => None,
        };
        let Some((var, index)) = indexed.filter(|&(var, index)| {
            p.type_as::<Descriptors>(p.type_at(var)).is_some() && uniformity.varies(index)
        }) else {
            return;
        };
        let (binding, is_covered) = match (
            p.variable_as::<Resource>(var),
            p.variable_as::<Buffer>(var).map(|of| of.kind),
        ) {
            (Some(resource), _) => (resource.binding, marks_handles),
            (_, Some(BufferKind::Storage(binding) | BufferKind::Uniform(binding))) => {
                (binding, false)
            }
            _ => return,
        };
        *arrays.entry(binding).or_insert(true) &= is_covered || marked.contains(&index.def());
    });
    arrays
}
