//! The counters of writable structured buffers. Each is a buffer of its own, as it is for DXC, and only
//! exists if the shader may use it.

use crate::internal::*;
use first::{Bindable, CounterLink, CounterOf, Request, ResourceClass, Unbound};
use indexmap::IndexMap;

#[derive(Default)]
pub struct Counters {
    /// Each global that can have one.
    buffers: IndexMap<Var, Counted, rustc_hash::FxBuildHasher>,
    /// The types of the buffers that are counted through handles, and how.
    handled: FxHashMap<Type, Role>,
}

#[derive(Clone)]
struct Counted {
    declared: Field,
    claim: Claim,
    counter: Option<Var>,
}

impl Checker<'_> {
    /// Lets a resource that has just been declared have a counter, if it is of that kind.
    pub(super) fn offer_counter(&mut self, resource: Term, declared: Field, claim: Claim) {
        if let (
            Held::Place(place, _),
            Type::Buffer(BufferClass { writable: true, raw: false, .. }, _),
        ) = (resource.held, self.types.innermost(resource.ty))
        {
            let (Some(buffer), is_eager) =
                (place.as_var(), declared.qualifiers.has(Tag::Counted) && self.follows_dxc())
            else {
                return;
            };
            self.hlsl.counters.buffers.insert(buffer, Counted { declared, claim, counter: None });
            if is_eager {
                self.counter_of(buffer, Role::Cursor);
            }
        }
    }

    /// The count of the buffer that a method is called on.
    pub(super) fn buffer_counter(&mut self, buffer: Term, site: &Site) -> Checked<Place> {
        let role = if site.name.ends_with("Counter") { Role::Counter } else { Role::Cursor };
        let counter = match buffer.held {
            Held::Place(place, rights) if self.b.root(place).is_none() && !rights.read_only => {
                self.hlsl.counters.handled.entry(buffer.ty).or_insert(role);
                return Ok(self.b.emit(CounterOf { buffer: place }));
            }
            Held::Place(place, _) => {
                let element = place
                    .def()
                    .and_then(|def| self.b.made_by::<ElementOf>(def.value()))
                    .map(|of| (*of.base, of.index));
                let (whole, index) =
                    element.map_or((place, None), |(base, index)| (base, Some(index)));
                let counter = whole
                    .as_var()
                    .filter(|_| {
                        index.is_none()
                            || !self.options.hlsl.for_direct3d
                            || self.options.hlsl.has_spaces()
                    })
                    .and_then(|buffer| self.counter_of(buffer, role));
                counter.map(|counter| {
                    index.map_or(counter.into(), |index| self.b.expect_element(counter, index))
                })
            }
            _ => None,
        };
        match counter {
            Some(counter) => Ok(self.b.expect_member(counter, 0)),
            None => fail!(
                self,
                site.span,
                "`{}` needs a writable buffer that is no element of an array",
                site.name
            ),
        }
    }

    fn counter_of(&mut self, buffer: Var, role: Role) -> Option<Var> {
        let Counted { declared: Field { name, qualifiers, ty: buffers }, claim, counter } =
            self.hlsl.counters.buffers.get(&buffer)?.clone();
        let counter = counter.unwrap_or_else(|| {
            let (label, word) = (format!("{}.counter", self.b.name(buffer)), self.lower(U32));
            let request = Request {
                label: label[..].into(),
                class: ResourceClass::WritableView,
                set: qualifiers.get(Tag::Set).or(qualifiers.get(Tag::Space)),
                exact: qualifiers.get(Tag::CounterBinding),
                after: match self.follows_dxc() && !qualifiers.has(Tag::Counted) {
                    true => Some(super::AFTER_ALL),
                    false => {
                        self.b.variable_as::<Unbound>(buffer).map(|unbound| unbound.request.number)
                    }
                },
                ..Request::default()
            };
            let ty = self.b.emit(Record {
                name: "Counter".into(),
                members: vec![Member::new("count".into(), word, 0)],
            });
            let ty = self
                .types
                .array(buffers)
                .map_or(ty, |(_, length)| self.b.emit(Descriptors { element: ty, length }));
            let qualifiers = vec![Qualifier::Claim(Claim { role, ..claim })];
            let counter = self.declare_unbound(
                &label,
                Unbound { kind: Bindable::StorageBuffer, ty, request, qualifiers },
                name.span,
            );
            if self.is_of_heap(buffer) {
                self.put_in_heap(counter, super::heaps::Heap::Counters);
            }
            counter
        });
        self.hlsl.counters.buffers[&buffer].counter = Some(counter);
        Some(counter)
    }

    /// Gives a counter to each buffer that a counted handle may stand for.
    pub(super) fn link_counters(&mut self) {
        let Counters { buffers, handled } = &self.hlsl.counters;
        let wanted = buffers.iter().filter(|(buffer, _)| self.handled.contains(buffer));
        for (buffer, role) in wanted
            .filter_map(|(&buffer, of)| Some((buffer, *handled.get(&of.declared.ty)?)))
            .collect::<Vec<_>>()
        {
            let ty = self.lower(U32);
            self.counter_of(buffer, role)
                .map(|counter| self.b.declare("count", CounterLink { buffer, counter, ty }));
        }
    }
}
