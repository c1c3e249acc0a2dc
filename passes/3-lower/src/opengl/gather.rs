//! The two passes that put loose variables into blocks.

use nanopass::{Form, IdMut};
use nanoshade_ir::prelude::*;
use std::collections::BTreeMap;

/// Gathers the uniforms that are in no block into one.
///
/// ```text
/// uniform vec4 tint;  uniform float t;    =>    uniform gl_DefaultUniformBlock { vec4 tint; float t; };
/// ```
///
/// Vulkan has no other uniforms. Each keeps the offset that it has in all stages of its program, so
/// that one buffer serves them all.
#[derive(Default)]
pub struct GatherUniforms(Blocks);

/// Gathers the atomic counters of each binding into a storage buffer.
///
/// ```text
/// layout(binding = 1) uniform atomic_uint a, b;    =>    buffer gl_AtomicCounters1 { uint a, b; };
/// ```
///
/// Vulkan has no counters, and its atomics on buffers do all that theirs do.
#[derive(Default)]
pub struct GatherCounters(Blocks);

needs!(pub Target: Core { Record, Buffer, MemberOf });

impl<To: Target> Rule<Uniform, To> for GatherUniforms {
    fn lower(
        &mut self,
        Uniform { binding, offset, ty }: Uniform,
        b: &mut Lowering<Self, To>,
    ) -> Var {
        let member = Member::new(b.variable_name(), ty, offset);
        self.0.add(BufferKind::Uniform(binding), None, member, b.span)
    }
}

impl<To: Target> Rule<Counter, To> for GatherCounters {
    fn lower(&mut self, counter: Counter, b: &mut Lowering<Self, To>) -> Var {
        let member = Member::new(b.variable_name(), counter.ty, counter.offset);
        self.0.add(BufferKind::Storage(counter.binding), Some(counter.unit), member, b.span)
    }
}

#[derive(Default)]
struct Blocks {
    waiting: BTreeMap<BufferKind, Waiting>,
    /// The number of each loose variable.
    loose: Deferred<usize>,
    /// Where each has gone.
    members: BTreeMap<usize, (Var, u32)>,
    count: usize,
}

/// A block that is not declared yet.
struct Waiting {
    unit: Option<u32>,
    span: Span,
    members: Vec<(usize, Member)>,
}

impl Blocks {
    fn add(&mut self, kind: BufferKind, unit: Option<u32>, member: Member, span: Span) -> Var {
        let block = self.waiting.entry(kind).or_insert(Waiting { unit, span, members: Vec::new() });
        block.members.push((self.count, member));
        self.count += 1;
        self.loose.defer(self.count - 1)
    }

    /// Declares the blocks, now that all their members are known.
    fn declare<To: Target>(&mut self, b: &mut Builder<To>) {
        for (kind, Waiting { unit, span, mut members }) in std::mem::take(&mut self.waiting) {
            members.sort_by_key(|(_, member)| member.offset);
            let (numbers, members): (Vec<_>, _) = members.into_iter().unzip();
            let name: Name =
                unit.map_or(DEFAULT_BLOCK.into(), |unit| format!("{COUNTER_BLOCK}{unit}").into());
            let outer = std::mem::replace(&mut b.span, span);
            let ty = b.emit(Record { name: name.clone(), members });
            let qualifiers = unit.map(Qualifier::Unit).into_iter().collect();
            let buffer = b.declare(name, Buffer::new(kind, ty, qualifiers));
            self.members
                .extend((0..).zip(numbers).map(|(member, number)| (number, (buffer, member))));
            b.span = outer;
        }
    }

    /// `form`, with a member of a block in place of each loose variable.
    fn resolve<F: Form, To: Target>(&self, mut form: F, b: &mut Builder<To>) -> F {
        form.visit_mut(&mut |id| {
            if let IdMut::Place(place) = id
                && let Some(&number) = self.loose.get(*place)
            {
                let (buffer, member) = self.members[&number];
                *place = b.expect_member(buffer, member);
            }
        });
        form
    }
}

/// Makes a pass of each, with a rule for each form that can name a loose variable.
macro_rules! gathers {
    ($($pass:ident { $($form:ident),* })*) => {$(
        impl<To: Target> Pass<To> for $pass {
const IS_ON_DEMAND: bool = true;

            fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
                self.0.declare(b);
                b.splice(self, body)
            }
        }

        $(impl<To: Target + Has<$form>> Rule<$form, To> for $pass {
            fn lower(&mut self, form: $form, b: &mut Lowering<Self, To>) -> <$form as Form>::Output {
                let form = self.0.resolve(form, b);
                b.keep(self, form)
            }
        })*
    )*};
}

gathers! {
    GatherUniforms { Load, Decode, ElementOf, MemberOf, LaneOf, SwizzleOf, Call, CallWithOutputs }
    GatherCounters { Load, Atomic, ElementOf, Call, CallWithOutputs }
}
