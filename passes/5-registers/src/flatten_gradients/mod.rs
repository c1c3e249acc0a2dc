mod facts;

use crate::internal::*;
use facts::Facts;
use nanopass::{Access, Edit, Editor, IdMut, Step};
use nanoshade_register_ir::gradients::{
    first_gradient, gradient_operand, has_nested_gradient, sources_of_gradients,
};
use nanoshade_register_ir::static_flow::search;
use rustc_hash::FxHashSet;

/// Takes each gradient of a computed value out of control flow that may part the pixels of a quad.
///
/// ```text
/// if (c) { x = t.Sample(s, 2 * uv);  b[0] = x; }    =>    y = t.Sample(s, 2 * uv);  if (c) b[0] = y;  x = c ? y : x;
/// ```
///
/// In DXBC a pixel that skips a block does not set its temporaries, and its neighbours would read
/// them. So every pixel runs both sides of such a branch, and only what has an effect keeps its
/// condition. A branch that asks to be flattened is treated the same way.
///
/// Such a loop has been unrolled, if it could be. One that is left is an error where the source
/// [defines its gradients](Header::defines_gradients), and stays as it is elsewhere.
pub fn flatten_gradients() -> Step<MarkedLoops, UniformGradients> {
    let flatten = |module: Module<MarkedLoops>| {
        let mut flatten = Flatten::of(&module, module.header.defines_gradients)?;
        if flatten.branches.is_empty() {
            return Ok(module);
        }
        Editor::run(module, &mut flatten)
    };
    Step::new("flatten_gradients", flatten).partial().only_for::<Sample>().establishing()
}

#[derive(Default)]
struct Flatten {
    /// The branches to flatten.
    branches: FxHashSet<Inst>,
    /// What every pixel must run: each gradient, what holds one, and what one depends on.
    needed: FxHashSet<Inst>,
    /// Whether the instruction being edited would have run. `None` outside what is flattened.
    taken: Option<Value>,
    /// What is known where it would have run.
    facts: Facts,
}

impl Edit<MarkedLoops> for Flatten {
    fn edit(&mut self, inst: Inst, e: &mut Editor<MarkedLoops>) {
        let op = e.op(inst);
        if let Some(branch) = op.to::<IfPhi>().filter(|_| self.branches.contains(&inst)) {
            self.flatten(inst, branch.clone(), e);
        } else if let Some(taken) = self.taken {
            self.run_anyway(inst, taken, e);
        } else {
            e.keep(self, inst);
        }
    }
}

impl Flatten {
    fn of(p: &dyn Program, defines_gradients: bool) -> nanopass::Result<Self> {
        let (mut this, body) = (Self::default(), p.function(p.entry()).body);
        p.walk(body, &mut |inst| {
            let is_asked = p.op(inst).to::<IfPhi>().is_some_and(|branch| {
                branch.hint == Some(Hint::Flatten)
                    && branch.results.iter().all(|&ty| p.numeric(ty).is_some())
            });
            this.branches.extend(is_asked.then_some(inst));
        });
        if !has_nested_gradient(p) {
            return Ok(this);
        }
        let (uniformity, mut guards) = (Uniformity::in_quad(p), Facts::default());
        this.needed = sources_of_gradients(p);
        this.find(p, body, &uniformity, &mut guards, defines_gradients)?;
        // An earlier branch on the same condition may compute an operand, which all pixels need.
        p.walk(body, &mut |inst| {
            let condition = p.op(inst).to::<IfPhi>().map(|branch| branch.condition);
            let is_guard =
                condition.is_some_and(|of| uniformity.varies(of) && guards.get(p, of).is_some());
            this.branches.extend((is_guard && this.needed.contains(&inst)).then_some(inst));
        });
        Ok(this)
    }

    /// Notes what holds a gradient in a block, and in `guards` the conditions that lead to one.
    /// It gives whether there is any.
    fn find(
        &mut self,
        p: &dyn Program,
        block: Block,
        uniformity: &Uniformity,
        guards: &mut Facts,
        defines_gradients: bool,
    ) -> nanopass::Result<bool> {
        let mut is_found = false;
        for &inst in &p.block(block).insts {
            if uniformity.is_divergent_loop(inst) {
                match first_gradient(p, inst).filter(|_| defines_gradients) {
                    Some(gradient) => {
                        return Err(Diagnostic::error(p.span(gradient), DIVERGENT_LOOP));
                    }
                    None => continue,
                }
            }
            let branch =
                p.op(inst).to::<IfPhi>().filter(|branch| uniformity.varies(branch.condition));
            let mut holds_one = gradient_operand(p, inst).is_some();
            for inner in p.blocks_of(inst) {
                if self.find(p, inner, uniformity, guards, defines_gradients)? {
                    holds_one = true;
                    if let Some(branch) = branch {
                        self.branches.insert(inst);
                        guards.assume(p, branch.condition, inner == branch.then);
                    }
                }
            }
            self.needed.extend(holds_one.then_some(inst));
            is_found |= holds_one;
        }
        Ok(is_found)
    }

    fn flatten(&mut self, inst: Inst, branch: IfPhi, e: &mut Editor<MarkedLoops>) {
        let IfPhi { condition, results, then, otherwise, .. } = branch;
        if results.iter().any(|&ty| e.numeric(ty).is_none()) {
            return e.fail("Direct3D must know at compile time which texture or sampler is meant");
        }
        let (outer, known) = (self.taken, std::mem::take(&mut self.facts));
        let (never, fails) = (e.constant(false), e.math(Op::Not, &[condition]));
        let [then, otherwise] = [(then, condition), (otherwise, fails)].map(|(side, holds)| {
            // Where the outer branch is not taken, this condition may be undefined.
            self.taken = Some(outer.map_or(holds, |outer| e.select(outer, holds, never)));
            self.facts = known.clone();
            self.facts.assume(e.program(), holds, true);
            e.splice(self, side, &[])
        });
        (self.taken, self.facts) = (outer, known);
        let chosen =
            then.into_iter().zip(otherwise).map(|(one, other)| e.select(condition, one, other));
        let chosen: Values = chosen.collect();
        e.replace(inst, &chosen);
    }

    fn run_anyway(&mut self, inst: Inst, taken: Value, e: &mut Editor<MarkedLoops>) {
        let (p, is_needed) = (e.program(), self.needed.contains(&inst));
        let (op, has_blocks) = (p.op(inst), !p.blocks_of(inst).is_empty());
        let is_shared = matches!(op.effects().reads, Access::Place(place) if p.is_shared(place));
        let is_guarded = match has_blocks {
            // A loop may wait for its own effects, which only the pixels that take it have.
            true if is_needed => {
                op.to::<UntilPhi>().is_some()
                    && first_gradient(p, inst).is_none()
                    && search(p, inst, |inner| {
                        p.blocks_of(inner).is_empty()
                            && p.op(inner).effects().writes != Access::Nothing
                    })
                    .1
            }
            true => true,
            false => op.effects().is_observable() || is_shared && !is_needed,
        };
        if is_guarded {
            self.guard(inst, taken, e);
        } else if let Some(old) = gradient_operand(p, inst) {
            let new = self.facts.specialize(e, old);
            e.change_operands(inst, &mut |id| match id {
                IdMut::Value(operand) if *operand == old => *operand = new,
                _ => {}
            });
            e.put(inst);
        } else if let Some(element) =
            op.to::<ElementOf>().filter(|of| p.literal(of.index).is_none())
        {
            stay_in_bounds(inst, element.clone(), Some(taken).filter(|_| !is_needed), e);
        } else if has_blocks {
            // What is specialised in one block is out of scope after it.
            for block in e.blocks_of(inst) {
                let known = self.facts.clone();
                e.edit_block(self, block);
                self.facts = known;
            }
            e.put(inst);
        } else {
            e.put(inst);
        }
    }

    /// Puts an instruction in a branch of its own.
    fn guard(&mut self, inst: Inst, condition: Value, e: &mut Editor<MarkedLoops>) {
        let made: Values = e.results(inst).map(|def| def.value()).collect();
        e.open(&[]);
        self.taken = None;
        e.keep(self, inst);
        self.taken = Some(condition);
        close_as_guard(inst, &made, condition, e);
    }
}

const DIVERGENT_LOOP: &str = "this takes a gradient in a loop that neighbouring pixels may leave in different rounds, and that cannot be unrolled; give the loop a small constant bound, or use `SampleLevel` or `SampleGrad`";

/// Only the branch may have kept an index in bounds. With `taken`, pixels that skip the branch use
/// the first element. Without it a gradient needs their own, so the index is clamped. A buffer of
/// unknown length needs no clamp, as Direct3D reads zeros past its end.
fn stay_in_bounds(
    inst: Inst,
    ElementOf { base, index }: ElementOf,
    taken: Option<Value>,
    e: &mut Editor<MarkedLoops>,
) {
    let (unsigned, length) =
        (e.convert(Scalar::U32, index), e.array(e.type_at(base)).and_then(|of| of.1.count()));
    let index = match (taken, length) {
        (Some(taken), _) => {
            let first = e.constant(0u32);
            e.select(taken, unsigned, first)
        }
        (None, Some(length)) => e.math_with(Op::Min, unsigned, length.saturating_sub(1)),
        (None, None) => index,
    };
    let (new, old) = (e.emit(ElementOf { base, index }).def(), e.result(inst, 0));
    old.zip(new).into_iter().for_each(|(old, new)| e.replace_def(old, new));
}
