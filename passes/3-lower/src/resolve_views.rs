use crate::inline::check_inlinable;
use crate::support::layouts::{Copies, decode, encode, part};
use nanoshade_ir::prelude::*;

/// Sends each access through a view to the memory behind it.
///
/// ```text
/// void S::set(bool on) { this.on = on; }   buffer[i].set(x);    =>    buffer[i].on = uint(x);
/// ```
///
/// A function is written for one layout, so a call that passes a view is inlined. A copy would not
/// do: writing it back would undo what other invocations have written to the other members.
#[derive(Default)]
pub struct ResolveViews {
    views: Deferred<ViewOf>,
}

needs!(pub Target: Copies { Call, FieldOf, LaneOf, LoadLanes, StoreLanes });
runs_after!(ResolveViews: Return, CallWithOutputs, Update, SwizzleOf, Decode, Encode);

impl<To: Target> Pass<To> for ResolveViews {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        source.ask(check_inlinable)
    }
}

impl<To: Target> Rule<ViewOf, To> for ResolveViews {
    fn lower(&mut self, ViewOf { ty, base }: ViewOf, b: &mut Lowering<Self, To>) -> Place {
        self.view(b, ty, self.behind(base))
    }
}

impl<To: Target> Rule<Call, To> for ResolveViews {
    fn lower(&mut self, call: Call, b: &mut Lowering<Self, To>) -> Values {
        if call.references.iter().all(|&place| self.views.get(place).is_none()) {
            return b.keep(self, call);
        }
        b.inline(self, call.function, &call.arguments, &call.references)
    }
}

impl<To: Target> Rule<FieldOf, To> for ResolveViews {
    fn lower(&mut self, FieldOf { base, field }: FieldOf, b: &mut Lowering<Self, To>) -> Place {
        let (place, ty) = (part(b, self.behind(*base), field), b.result_types()[0]);
        self.view(b, ty, place)
    }
}

impl<To: Target> Rule<ElementOf, To> for ResolveViews {
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let (place, ty) = (b.expect_element(self.behind(*base), index), b.result_types()[0]);
        self.view(b, ty, place)
    }
}

impl<To: Target> Rule<LaneOf, To> for ResolveViews {
    fn lower(&mut self, LaneOf { vector, lane }: LaneOf, b: &mut Lowering<Self, To>) -> Place {
        let (place, ty) = (b.expect_lane(self.behind(*vector), lane), b.result_types()[0]);
        self.view(b, ty, place)
    }
}

impl<To: Target> Rule<Load, To> for ResolveViews {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        let Some(&ViewOf { ty, base }) = self.views.get(load.place) else { return b.emit(load) };
        let Some(types) = b.fields(ty) else { return decode(b, base, ty) };
        let read = |(field, ty)| {
            let place = part(b, base, field);
            decode(b, place, ty)
        };
        let fields = (0..).zip(types).map(read).collect();
        b.emit(MakeStruct { ty, fields })
    }
}

impl<To: Target> Rule<Store, To> for ResolveViews {
    fn lower(&mut self, Store { place, value }: Store, b: &mut Lowering<Self, To>) {
        let Some(&ViewOf { ty, base }) = self.views.get(place) else {
            return b.store(place, value);
        };
        let Some(types) = b.fields(ty) else { return encode(b, base, value) };
        for field in 0..types.len() as u32 {
            let (place, value) = (part(b, base, field), b.emit(ExtractField { value, field }));
            encode(b, place, value);
        }
    }
}

// A vector is only ever a view if it is of `bool`s, which a buffer holds as `u32`s.

impl<To: Target> Rule<LoadLanes, To> for ResolveViews {
    fn lower(&mut self, load: LoadLanes, b: &mut Lowering<Self, To>) -> Value {
        let Some(view) = self.views.get(load.vector) else { return b.emit(load) };
        let words = b.emit(LoadLanes { vector: view.base, ..load });
        b.convert(Scalar::Bool, words)
    }
}

impl<To: Target> Rule<StoreLanes, To> for ResolveViews {
    fn lower(&mut self, store: StoreLanes, b: &mut Lowering<Self, To>) {
        let Some(view) = self.views.get(store.vector) else { return b.emit(store) };
        let value = b.convert(Scalar::U32, store.value);
        b.emit(StoreLanes { vector: view.base, value, ..store });
    }
}

impl ResolveViews {
    /// The memory that a place stands for.
    fn behind(&self, place: Place) -> Place {
        self.views.get(place).map_or(place, |view| view.base)
    }

    /// `base` as a place of type `ty`, which needs no view if it is one already.
    fn view<To: Target>(&mut self, b: &Builder<To>, ty: TypeId, base: Place) -> Place {
        if b.type_at(base) == ty { base } else { self.views.defer(ViewOf { ty, base }) }
    }
}
