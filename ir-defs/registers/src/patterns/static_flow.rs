//! Which control flow depends on uniforms alone. Direct3D 9 has registers and instructions for just
//! that, and they are all that `vs_2_0` has.

use super::operands::constant;
use nanoshade_ir::memory::is_constant;
use nanoshade_ir::prelude::*;

/// What a variable asks of one of Direct3D 9's sets of registers.
pub fn claim(p: &dyn Program, var: Var, class: RegisterClass) -> Option<Claim> {
    p.variable_as::<Buffer>(var)?.qualifiers.iter().find_map(|said| match *said {
        Qualifier::Claim(claim) if claim.class == class => Some(claim),
        _ => None,
    })
}

/// Whether a uniform may be in a set. One that names any register may only be where it says.
pub fn may_be_in(p: &dyn Program, var: Var, class: RegisterClass) -> bool {
    claim(p, var, class).is_some_and(|claim| claim.wish.is_some() || !claim.needs_wish)
}

/// The member that a place is in, if only constants index the way there.
pub fn fixed_member(p: &dyn Program, place: Place) -> Option<&Member> {
    let op = p.op(p.definition(place.def()?)?);
    if let Some(&ElementOf { base, index }) = op.to() {
        return p.literal(index).and(fixed_member(p, *base));
    }
    let member = op.to::<MemberOf>()?;
    let is_fixed = member.base.as_var().is_some() || fixed_member(p, *member.base).is_some();
    member.find(p).filter(|_| is_fixed)
}

/// The place of the scalar uniform that a value is loaded from, if that may be in a set.
fn uniform(p: &dyn Program, value: Value, class: RegisterClass) -> Option<Place> {
    let place = p.made_by::<Load>(value).filter(|_| p.lanes(value) == 1)?.place;
    let fits = fixed_member(p, place)?.is_bool == (class == RegisterClass::Bools);
    (fits && may_be_in(p, p.root(place)?, class)).then_some(place)
}

/// The place of the `bool` uniform that a condition is, and whether it is that and not its opposite.
pub fn flag(p: &dyn Program, condition: Value) -> Option<(Place, bool)> {
    match p.made_by(condition) {
        Some(Math { op: Op::Not, operands }) => {
            flag(p, operands[0]).map(|(place, is)| (place, !is))
        }
        _ => {
            Some((uniform(p, p.made_by::<Convert>(condition)?.value, RegisterClass::Bools)?, true))
        }
    }
}

/// The counter and the count of `for (i = 0; i < count; i++)`, if that loop has no other exit.
pub fn counter_and_count(p: &dyn Program, form: &UntilPhi) -> Option<(Value, Value)> {
    let (body, continuing) = (p.block(form.body), p.block(form.continuing));
    let (counter, count) = match p.made_by(*body.results.first()?)? {
        Math { op: Op::Ge, operands } => (operands[0], operands[1]),
        Math { op: Op::Le, operands } => (operands[1], operands[0]),
        _ => return None,
    };
    let is = |value, number| {
        let word = p.literal(value).map(Literal::bits).or(constant(p, value));
        word == Some(number) && p.numeric_of(value).is_some_and(|ty| ty.scalar.is_integer())
    };
    let at = body.params.iter().position(|&param| param == counter)?;
    let is_counter = |value| {
        let mut handed_on = continuing.params.iter().zip(&body.results[1..]);
        handed_on.any(|(&param, &yielded)| (param, yielded) == (value, counter))
    };
    let step = p.made_by::<Math>(continuing.results[at]).filter(|step| step.op == Op::Add)?;
    let steps_by_one =
        [0, 1].into_iter().any(|at| is_counter(step.operands[at]) && is(step.operands[1 - at], 1));
    (is(form.initial[at], 0) && steps_by_one).then_some((counter, count))
}

/// What tells the machine how often to repeat a loop.
#[derive(Clone, Copy)]
pub enum Count {
    /// A constant.
    Constant(Literal),
    /// A uniform that may be in an `i` register.
    Uniform(Place),
}

/// How often a loop repeats, if the machine can count that.
pub fn count(p: &dyn Program, form: &UntilPhi) -> Option<Count> {
    let (_, count) = counter_and_count(p, form)?;
    let in_register = || uniform(p, count, RegisterClass::Integers).map(Count::Uniform);
    p.literal(count).map(Count::Constant).or_else(in_register)
}

/// How many instructions are inside an instruction, and whether `is_wanted` holds for any of them.
pub fn search(p: &dyn Program, inst: Inst, is_wanted: impl Fn(Inst) -> bool) -> (usize, bool) {
    let (mut size, mut is_found) = (0, false);
    for block in p.blocks_of(inst) {
        p.walk(block, &mut |inner| (size, is_found) = (size + 1, is_found || is_wanted(inner)));
    }
    (size, is_found)
}

/// Whether an instruction takes the gradient of something computed. Only static flow may hold one.
pub fn has_gradient(p: &dyn Program, inst: Inst) -> bool {
    let is_input = |value| {
        let whole = p.made_by::<Swizzle>(value).map_or(value, |swizzle| swizzle.vector);
        let place = p.made_by::<Load>(whole).map(|load| load.place);
        let input = place.filter(|&place| is_constant(p, place)).and_then(|place| p.root(place));
        input.is_some_and(|var| p.variable_as::<Varying>(var).is_some())
    };
    match p.op(inst).to::<Sample>().filter(|sample| sample.is_implicit()) {
        Some(sample) => {
            let is_plain = sample.bias.is_none() && !sample.projective;
            !(is_plain && is_input(sample.coordinate))
        }
        None => p.op(inst).to::<Derivative>().is_some(),
    }
}
