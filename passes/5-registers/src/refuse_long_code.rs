use crate::choose_loops::should_unroll;
use crate::internal::*;
use nanopass::Step;
use nanoshade_analyze::most_rounds;
use nanoshade_register_ir::static_flow::{Count, count};
use rustc_hash::FxHashMap;

/// Refuses a shader that is far too long for Direct3D 9, before its loops are copied.
///
/// ```text
/// for (i = 0; i < 200; i++) for (j = 0; j < 200; j++) x = x * x + k;    =>    needs about 80000 slots
/// ```
///
/// The back end counts exactly, but a long way on. This only counts choices and operations on floats that
/// depend on an input or a uniform, once for each round of the loops that they depend on.
pub fn refuse_long_code(profile: Profile) -> Step<FixedIndicesSsa, FixedIndicesSsa> {
    let refuse = move |module: Module<FixedIndicesSsa>| {
        let (entry, limit) = (module.function(module.entry()), profile.limits().slots);
        let mut estimate =
            Estimate { p: &module, profile, facts: FxHashMap::default(), rounds: vec![1] };
        // What a loop's first round makes of an input only shows in its next.
        estimate.block(entry.body);
        let size = estimate.block(entry.body);
        if size <= (MARGIN * u64::from(limit)).min(MOST) {
            return Ok(module);
        }
        let message = format!(
            "the shader needs about {size} instruction slots, and the limit in {profile} is {limit}"
        );
        Err(Diagnostic::error(entry.span, message))
    };
    Step::new("refuse_long_code", refuse).refusal()
}

/// How many operations one slot might stand for. A `dp4` does 7, and others may yet be folded away.
const MARGIN: u64 = 32;
/// Four for each slot of shader model 3. The rest of the passes would take seconds on more.
const MOST: u64 = 1 << 17;

/// How many operations one counts as. No instruction does two of these, but for `sincos`, which takes 8 slots.
fn weight(op: Op) -> u64 {
    use Op::*;
    match op {
        Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh => 12,
        Exp | Exp2 | Log | Log2 | Sqrt | InverseSqrt => 3,
        _ => 1,
    }
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Whether it depends on an input or a uniform, so that it cannot be folded.
    varies: bool,
    /// The depth of the innermost loop whose round it depends on.
    depth: usize,
}

struct Estimate<'a> {
    p: &'a dyn Program,
    profile: Profile,
    facts: FxHashMap<nanopass::Def, Facts>,
    /// How many copies there will be of each loop around, from the outermost in.
    rounds: Vec<u64>,
}

impl Estimate<'_> {
    fn of(&self, defs: impl IntoIterator<Item = nanopass::Def>) -> Facts {
        let known = defs.into_iter().filter_map(|def| self.facts.get(&def));
        known.fold(Facts::default(), |all, own| Facts {
            varies: all.varies || own.varies,
            depth: all.depth.max(own.depth),
        })
    }

    fn block(&mut self, block: Block) -> u64 {
        let p = self.p;
        p.block(block).insts.iter().fold(0, |size, &inst| size.saturating_add(self.inst(inst)))
    }

    fn inst(&mut self, inst: Inst) -> u64 {
        let (p, op, mut sources) = (self.p, self.p.op(inst), Vec::new());
        op.visit(&mut |id| sources.extend(id.def()));
        let inside = match (op.to::<UntilPhi>(), op.to::<IfPhi>()) {
            (Some(form), _) => self.repeated(inst, form),
            (_, Some(branch)) => {
                let sides = [branch.then, branch.otherwise].map(|side| self.block(side));
                // A condition that becomes a constant leaves one side.
                if self.of([branch.condition.def()]).varies {
                    sides[0].saturating_add(sides[1])
                } else {
                    sides[0].min(sides[1])
                }
            }
            _ => 0,
        };
        let yielded = p.blocks_of(inst).into_iter().flat_map(|block| &p.block(block).results);
        let Facts { varies, depth } =
            self.of(sources.into_iter().chain(yielded.map(|value| value.def())));
        let is_outer =
            |var| p.variable_as::<Buffer>(var).is_some() || p.variable_as::<Varying>(var).is_some();
        let is_read = op.to::<Load>().and_then(|load| p.root(load.place)).is_some_and(is_outer);
        let facts = Facts { varies: varies || is_read, depth: depth.min(self.rounds.len() - 1) };
        self.facts.extend(p.results(inst).map(|def| (def, facts)));
        let is_on_floats =
            |math: &Math| p.numeric_of(math.operands[0]).is_some_and(|ty| ty.scalar == Scalar::F32);
        let is_choice = |select: &Select| self.of([select.condition.def()]).varies;
        let is_work = op.to().is_some_and(is_on_floats)
            || op.to().is_some_and(is_choice)
            || op.to::<Sample>().is_some();
        let weight = op.to().map_or(1, |math: &Math| weight(math.op));
        if is_work && facts.varies {
            self.rounds[facts.depth].saturating_mul(weight)
        } else {
            inside
        }
    }

    fn repeated(&mut self, inst: Inst, form: &UntilPhi) -> u64 {
        let (p, depth) = (self.p, self.rounds.len());
        let rounds = match count(p, form) {
            _ if form.hint != Some(Hint::Flatten) && !should_unroll(self.profile, p, inst) => 1,
            Some(Count::Constant(rounds)) => rounds.number() as u64,
            _ => most_rounds(p, inst, 1 << 14).unwrap_or(1) as u64,
        };
        self.rounds.push(self.rounds[depth - 1].saturating_mul(rounds));
        let (body, continuing) = (p.block(form.body), p.block(form.continuing));
        for ((param, first), next) in body.params.iter().zip(&form.initial).zip(&continuing.results)
        {
            self.facts.insert(param.def(), Facts { depth, ..self.of([first.def(), next.def()]) });
        }
        let size = self.block(form.body);
        for (param, yielded) in continuing.params.iter().zip(body.results.iter().skip(1)) {
            self.facts.insert(param.def(), self.of([yielded.def()]));
        }
        let size = size.saturating_add(self.block(form.continuing));
        self.rounds.pop();
        size
    }
}
