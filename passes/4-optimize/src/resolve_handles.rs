use crate::{Structured, remove_dead_phis};
use nanopass::{Edit, Editor, Forbids, Id, IdMut, Pattern, Refines, Step, generic_step};
use nanoshade_analyze::{Dominance, Point, phi_inputs};
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;

needs!(pub HasHandles: Structured { Load, Combine, ImageOf, NonUniform, Constant });

/// Loads each image and sampler again, just before each of its uses.
///
/// ```text
/// t = load(a[i]);  u = if (c) { yield t } else { yield t };  sample(u, uv)    =>    sample(load(a[i]), uv)
/// ```
///
/// Vulkan lets no phi hold one, and an `OpSampledImage` must be in the block that uses it. So it is an
/// error if which one is meant depends on the path that control takes.
pub fn resolve_handles<From: HasHandles, To: Refines<From> + Forbids<StrayHandle>>()
-> Step<From, To> {
    let reload = generic_step!(From, "resolve_handles", |module| {
        let mut origins = Origins::of(&module);
        Editor::run(module, &mut origins)
    });
    // What is never used need not be set.
    let unused = Step::in_place("remove_dead_code", nanopass::remove_dead_code);
    let passes = unused.then(reload).then(remove_dead_phis());
    let resolve = move |module: Module<From>| {
        // The image of a pair that is made here needs no sampler.
        let has_detour = module.may_have::<Combine>() && module.may_have::<ImageOf>();
        if has_detour || (StrayHandle::INFO.find)(&module).is_some() {
            passes.run(module)
        } else {
            Ok(module)
        }
    };
    Step::new("resolve_handles", resolve).only_for::<Sample>().establishing()
}

/// Where an image, a sampler or both come from.
#[derive(Clone, PartialEq)]
enum Origin {
    Unset,
    /// It depends on the path that control takes.
    Varies,
    Variable(Var),
    Element(Element),
    Combined(Box<[Origin; 2]>),
    ImageOf(Box<Origin>),
}

#[derive(Clone)]
struct Element {
    /// An instruction that names it.
    inst: Inst,
    array: Option<Var>,
    index: Result<Literal, Value>,
    is_non_uniform: bool,
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        (self.array, self.index, self.is_non_uniform)
            == (other.array, other.index, other.is_non_uniform)
    }
}

impl Origin {
    fn at(p: &dyn Program, place: Place) -> Self {
        let Some(inst) = place.def().and_then(|def| p.definition(def)) else {
            return place.as_var().map_or(Origin::Varies, Origin::Variable);
        };
        let mut indices = Values::new();
        p.op(inst).visit(&mut |id| {
            indices.extend(if let Id::Value(index) = id { Some(index) } else { None })
        });
        let array = p.root(place).filter(|&var| p.variable_as::<Resource>(var).is_some());
        match indices[..] {
            [index] if array.is_some() => Origin::Element(Element {
                inst,
                array,
                index: p.literal(index).ok_or(index),
                is_non_uniform: false,
            }),
            _ => Origin::Varies,
        }
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Origin::Unset, only) | (only, Origin::Unset) => only,
            (Origin::Combined(one), Origin::Combined(other)) => {
                let ([a, b], [c, d]) = (*one, *other);
                Origin::Combined([a.join(c), b.join(d)].into())
            }
            (one, other) if one == other => one,
            _ => Origin::Varies,
        }
    }

    fn map_elements(self, change: &dyn Fn(Element) -> Origin) -> Self {
        match self {
            Origin::Element(element) => change(element),
            Origin::Combined(parts) => {
                Origin::Combined(parts.map(|part| part.map_elements(change)).into())
            }
            Origin::ImageOf(texture) => Origin::ImageOf(texture.map_elements(change).into()),
            other => other,
        }
    }

    fn load<I: HasHandles>(&self, b: &mut Builder<I>) -> Value {
        match self {
            Origin::Unset => b.refuse("an image or a sampler is used before it is set"),
            Origin::Varies => b.refuse(
                "Vulkan cannot choose between images or samplers at run time, except by indexing an array of them",
            ),
            Origin::Variable(var) => b.load(*var),
            Origin::Element(Element { inst, index, is_non_uniform, .. }) => {
                let value = index.map_or_else(|value| value, |literal| b.emit(Constant { literal }));
                let index = if *is_non_uniform { b.emit(NonUniform { value }) } else { value };
                let place = b.copy(*inst, &mut |id| if let IdMut::Value(old) = id { *old = index });
                b.load(place.place())
            }
            Origin::Combined(parts) => {
                let [image, sampler] = parts.each_ref().map(|part| part.load(b));
                b.emit(Combine { image, sampler })
            }
            Origin::ImageOf(texture) => {
                let texture = texture.load(b);
                b.emit(ImageOf { texture })
            }
        }
    }
}

/// The origin of each image and sampler that has one so far.
struct Origins(FxHashMap<Value, Origin>);

impl Origins {
    fn of(p: &dyn Program) -> Self {
        let (tree, is_handle) = (Dominance::of(p), |value| p.is_opaque(p.type_of(value)));
        let phis = phi_inputs(p).into_iter().filter(|of| is_handle(of.phi));
        let mut events: Vec<(Point, _, _)> =
            phis.map(|of| (of.at, of.phi, Some((of.input, of.holder)))).collect();
        p.walk_all(&mut |inst| {
            let made = p.result(inst, 0).filter(|&def| !p.is_place(def) && is_handle(def.value()));
            events.extend(
                made.filter(|_| p.blocks_of(inst).is_empty())
                    .map(|def| (inst.into(), def.value(), None)),
            );
        });
        events.sort_by_key(|event| tree.position(event.0));
        let mut this = Self(FxHashMap::default());
        // A loop takes what is found late back to an earlier instruction.
        loop {
            let mut has_changed = false;
            for &(_, value, input) in &events {
                let new = match input {
                    Some((input, holder)) => {
                        this.get(value).join(this.through_phi(p, &tree, input, holder))
                    }
                    None => this.made(p, value),
                };
                has_changed |= this.0.insert(value, new.clone()) != Some(new);
            }
            if !has_changed {
                return this;
            }
        }
    }

    fn get(&self, value: Value) -> Origin {
        self.0.get(&value).cloned().unwrap_or(Origin::Unset)
    }

    fn made(&self, p: &dyn Program, value: Value) -> Origin {
        if let Some(load) = p.made_by::<Load>(value) {
            Origin::at(p, load.place)
        } else if let Some(&Combine { image, sampler }) = p.made_by(value) {
            Origin::Combined([self.get(image), self.get(sampler)].into())
        } else if let Some(&ImageOf { texture }) = p.made_by(value) {
            match self.get(texture) {
                Origin::Combined(parts) => parts[0].clone(),
                neither @ (Origin::Unset | Origin::Varies) => neither,
                texture => Origin::ImageOf(texture.into()),
            }
        } else if let Some(&NonUniform { value }) = p.made_by(value) {
            self.get(value).map_elements(&|element| {
                Origin::Element(Element { is_non_uniform: true, ..element })
            })
        } else if p.made_by::<Undef>(value).is_some() {
            Origin::Unset
        } else {
            Origin::Varies
        }
    }

    /// An index that is computed inside the phi's branch or loop is out of scope after it, or is another round's.
    fn through_phi(&self, p: &dyn Program, tree: &Dominance, input: Value, holder: Inst) -> Origin {
        let is_before = |index: Value| match p.definition(index.def()) {
            Some(inst) => {
                inst != holder
                    && tree.dominates(inst, holder)
                    && tree.position(inst) < tree.position(holder)
            }
            None => tree
                .outwards(holder.into())
                .any(|around| p.block(tree.block(around)).params.contains(&index)),
        };
        self.get(input).map_elements(&|element| match element.index {
            Err(index) if !is_before(index) => Origin::Varies,
            _ => Origin::Element(element),
        })
    }
}

impl<I: HasHandles> Edit<I> for Origins {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let (p, op, mut handles) = (e.program(), e.op(inst), Values::new());
        let hands_on = p.results(inst).any(|def| self.0.contains_key(&def.value()))
            || op.jump().is_some()
            || !p.blocks_of(inst).is_empty();
        op.visit(&mut |id| match id {
            Id::Value(value) if !hands_on && p.is_opaque(p.type_of(value)) => handles.push(value),
            _ => {}
        });
        for old in handles {
            let new = self.get(old).load(e);
            e.change_operands(inst, &mut |id| match id {
                IdMut::Value(operand) if *operand == old => *operand = new,
                _ => {}
            });
        }
        e.keep(self, inst);
    }
}
