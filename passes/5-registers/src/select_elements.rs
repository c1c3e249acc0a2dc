use crate::internal::*;

/// Turns an index that only the run knows into selects, where Direct3D 9 cannot address by one.
///
/// ```text
/// x = a[i];    =>    x = i == 2 ? a[2] : i == 1 ? a[1] : a[0];
/// a[i] = x;    =>    a[0] = i == 0 ? x : a[0];  a[1] = i == 1 ? x : a[1];  ...
/// ```
///
/// Only a vertex shader's uniforms have relative addressing. A loop with such an index is asked to
/// unroll, after which the selects fold away.
#[derive(Default, Pass)]
pub struct SelectElements {
    /// The places that one may be, each with the condition under which it is.
    choices: Deferred<Vec<(Value, Place)>>,
    /// How many indices so far would be better as constants.
    costly: usize,
}

/// The most places that one access chooses among. No profile has registers for more.
const CHOICES: usize = 1024;

needs!(pub Target: Core { ElementOf, MemberOf, LoadComponent, Interpolate, Until });
runs_after!(SelectElements: Call, Struct, Matrix, Array, LaneOf);

impl nanopass::Removes<SelectableIndex> for SelectElements {}

impl<To: Target> Rule<ElementOf, To> for SelectElements {
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let chosen = self.choices.get(base).cloned();
        let first = chosen.as_ref().map_or(*base, |choices| choices[0].1);
        let is_costly = b.literal(index).is_none() && !indices::is_left(b.program(), first);
        self.costly += usize::from(is_costly);
        let Some(count) = indices::choices(b.program(), first).filter(|_| is_costly) else {
            return self.each(b, *base, |b, base| b.expect_element(base, index));
        };
        if chosen.as_ref().map_or(1, Vec::len) * count as usize > CHOICES {
            return b.refuse(format!(
                "Direct3D 9 must select among the elements here, and the limit is {CHOICES}"
            ));
        }
        let mut choices = Vec::new();
        for at in 0..count {
            let is_here = b.math_with(Op::Eq, index, at);
            let Some(outer) = &chosen else {
                choices.push((is_here, b.expect_nth(base, at)));
                continue;
            };
            for &(is_there, array) in outer {
                choices.push((b.math(Op::And, &[is_there, is_here]), b.expect_nth(array, at)));
            }
        }
        self.choices.defer(choices)
    }
}

impl<To: Target> Rule<MemberOf, To> for SelectElements {
    fn lower(&mut self, MemberOf { base, member }: MemberOf, b: &mut Lowering<Self, To>) -> Place {
        self.each(b, *base, |b, base| b.expect_member(base, member))
    }
}

impl<To: Target> Rule<Load, To> for SelectElements {
    fn lower(&mut self, Load { place }: Load, b: &mut Lowering<Self, To>) -> Value {
        self.read(b, place, |place| Load { place })
    }
}

impl<To: Target> Rule<LoadComponent, To> for SelectElements {
    fn lower(&mut self, load: LoadComponent, b: &mut Lowering<Self, To>) -> Value {
        self.read(b, load.vector, |vector| LoadComponent { vector, ..load })
    }
}

impl<To: Target> Rule<Interpolate, To> for SelectElements {
    fn lower(&mut self, form: Interpolate, b: &mut Lowering<Self, To>) -> Value {
        self.read(b, form.place, |place| Interpolate { place, ..form })
    }
}

impl<To: Target> Rule<Store, To> for SelectElements {
    fn lower(&mut self, Store { place, value }: Store, b: &mut Lowering<Self, To>) {
        let Some(choices) = self.choices.get(place) else { return b.store(place, value) };
        for &(is_chosen, place) in choices {
            let old = b.load(place);
            let new = b.select(is_chosen, value, old);
            b.store(place, new);
        }
    }
}

impl<To: Target> Rule<Until, To> for SelectElements {
    fn lower(&mut self, form: Until, b: &mut Lowering<Self, To>) {
        let before = self.costly;
        let [body, continuing] =
            [form.body, form.continuing].map(|block| b.lower_block(self, block));
        let hint = form.hint.or((self.costly > before).then_some(Hint::Flatten));
        b.emit(Until { hint, body, continuing });
    }
}

impl SelectElements {
    /// Takes one step from each place that `base` may be.
    fn each<To: Target>(
        &mut self,
        b: &mut Lowering<Self, To>,
        base: Place,
        step: impl Fn(&mut Builder<To>, Place) -> Place,
    ) -> Place {
        let Some(choices) = self.choices.get(base) else { return step(b, base) };
        let choices = choices.iter().map(|&(is_chosen, base)| (is_chosen, step(b, base)));
        let choices = choices.collect();
        self.choices.defer(choices)
    }

    fn read<To: Target + Has<F>, F: nanopass::Form<Output = Value>>(
        &self,
        b: &mut Lowering<Self, To>,
        place: Place,
        read: impl Fn(Place) -> F,
    ) -> Value {
        let Some(choices) = self.choices.get(place) else { return b.emit(read(place)) };
        choices[1..].iter().fold(b.emit(read(choices[0].1)), |other, &(is_chosen, place)| {
            let value = b.emit(read(place));
            b.select(is_chosen, value, other)
        })
    }
}
