use crate::internal::*;
use nanopass::{Edit, Editor, Step};
use nanoshade_register_ir::static_flow::{
    Count, claim, count, counter_and_count, fixed_member, flag, may_be_in,
};
use rustc_hash::FxHashMap;

/// Gives a uniform a variable in each of Direct3D 9's sets of registers that it is needed in.
///
/// ```text
/// if (s.on) for (i = 0; i < s.n; i++) x *= s.k;    =>    if (s_b.on) for (i = 0; i < s_i.n; i++) x *= s.k;
/// ```
///
/// Static branches read `b` registers, and loops count by `i` registers. Arithmetic reads only `c`
/// registers, so a `bool` that names just a `b` register gets its value from a branch.
pub fn spread_uniforms() -> Step<ProfileFlow, UniformSets> {
    Step::new("spread_uniforms", |module| Editor::run(module, &mut Spreader::default()))
        .establishing()
}

#[derive(Default)]
struct Spreader(FxHashMap<(Var, RegisterClass), Var>);

impl Edit<ProfileFlow> for Spreader {
    fn edit(&mut self, inst: Inst, e: &mut Editor<ProfileFlow>) {
        let (p, op) = (e.program(), e.op(inst));
        if let Some(branch) = op.to::<IfPhi>()
            && let Some((place, is_itself)) = flag(p, branch.condition)
        {
            let IfPhi { results, hint, then, otherwise, .. } = branch.clone();
            [then, otherwise].into_iter().for_each(|side| e.edit_block(self, side));
            let (then, otherwise) = if is_itself { (then, otherwise) } else { (otherwise, then) };
            let condition = self.flag(e, place);
            let results = e.emit(IfPhi { condition, results, hint, then, otherwise });
            e.replace(inst, &results);
        } else if let Some(form) = op.to::<UntilPhi>()
            && let (Some(Count::Uniform(place)), Some((counter, _))) =
                (count(p, form), counter_and_count(p, form))
        {
            let body = form.body;
            e.keep(self, inst);
            let mut results = e.reopen(body);
            let count = self.load(e, place, RegisterClass::Integers);
            results[0] = e.math(Op::Ge, &[counter, count]);
            e.close(&results);
        } else if let Some(&Convert { value, scalar: Scalar::Bool }) = op.to()
            && let Some(&Load { place }) = p.made_by(value).filter(|_| p.lanes(value) == 1)
            && is_only_a_flag(p, place)
        {
            let condition = self.flag(e, place);
            let [then, otherwise] = [true, false].map(|truth| {
                e.open(&[]);
                let value = e.constant(truth);
                e.close(&[value])
            });
            let results = e.types_of(&[condition]);
            let value = e.emit(IfPhi { condition, results, hint: None, then, otherwise });
            e.replace(inst, &value);
        } else {
            e.keep(self, inst);
        }
    }
}

fn is_only_a_flag(p: &dyn Program, place: Place) -> bool {
    let is_placed =
        |var| may_be_in(p, var, RegisterClass::Bools) && !may_be_in(p, var, RegisterClass::Floats);
    fixed_member(p, place).is_some_and(|member| member.is_bool)
        && p.root(place).is_some_and(is_placed)
}

impl Spreader {
    fn flag(&mut self, b: &mut Builder<ProfileFlow>, place: Place) -> Value {
        let word = self.load(b, place, RegisterClass::Bools);
        b.convert(Scalar::Bool, word)
    }

    fn load(&mut self, b: &mut Builder<ProfileFlow>, place: Place, class: RegisterClass) -> Value {
        let place =
            self.in_set(b, place, class).unwrap_or_else(|| b.expected("a part of a uniform"));
        b.load(place)
    }

    /// The same place in the uniform's variable for a set.
    fn in_set(
        &mut self,
        b: &mut Builder<ProfileFlow>,
        place: Place,
        class: RegisterClass,
    ) -> Option<Place> {
        let Some(def) = place.def() else {
            let var = place.as_var()?;
            let (name, buffer) = (b.name(var).clone(), b.variable_as::<Buffer>(var)?.clone());
            let mut qualifiers = vec![Qualifier::Claim(claim(b.program(), var, class)?)];
            // In a `level_9` profile it is still the same constant buffer.
            let is_register = |said: &&Qualifier| matches!(said, Qualifier::Register(..));
            qualifiers.extend(buffer.qualifiers.iter().filter(is_register).cloned());
            let declare = || {
                let span = b.declared_at(var);
                let outer = std::mem::replace(&mut b.span, span);
                let twin = b.declare(name, Buffer { qualifiers, ..buffer });
                b.span = outer;
                twin
            };
            return Some((*self.0.entry((var, class)).or_insert_with(declare)).into());
        };
        let op = b.op(b.definition(def)?);
        if let Some(&MemberOf { base, member }) = op.to() {
            let base = self.in_set(b, *base, class)?;
            return Some(b.expect_member(base, member));
        }
        let &ElementOf { base, index } = op.to()?;
        let (index, base) = (b.literal(index)?.bits(), self.in_set(b, *base, class)?);
        Some(b.expect_nth(base, index))
    }
}
