//! `Discard`, which either ends the invocation or demotes it to a helper.
//!
//! Before SPIR-V 1.6 demoting needs an extension, so there it is used only where it can be seen.

use crate::internal::*;
use nanopass::Program;
use rustc_hash::FxHashMap;

/// What can run after a discard.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sequel {
    /// An instruction that needs the fragment's neighbours.
    needs_quad: bool,
    /// Another round of a loop, which may count on the discard to end it.
    repeats: bool,
}

/// The sequel of each `Discard`.
pub(crate) fn sequels(p: &dyn Program) -> FxHashMap<Inst, Sequel> {
    let mut found = FxHashMap::default();
    if p.stage() != Stage::Fragment || !p.may_have::<Discard>() {
        return found;
    }
    let is_own = |inst| {
        p.op(inst).effects().pinned
            && p.op(inst).to::<Barrier>().is_none()
            && p.op(inst).to::<Call>().is_none()
    };
    // Any function counts for all. Only IR text can have a discard outside the entry, where anything may follow it.
    let mut callees_need_quad = false;
    for (_, function) in p.functions().filter(|&(func, _)| func != p.entry()) {
        p.walk(function.body, &mut |inst| {
            callees_need_quad |= is_own(inst);
            found.extend(
                p.op(inst)
                    .to::<Discard>()
                    .map(|_| (inst, Sequel { needs_quad: true, repeats: true })),
            );
        });
    }
    let needs_quad = |inst| is_own(inst) || callees_need_quad && p.op(inst).to::<Call>().is_some();
    follow(p, p.function(p.entry()).body, &needs_quad, &mut Sequel::default(), &mut found);
    found
}

/// Walks a block backwards. One side of a branch counts as following the other, which errs safely.
fn follow(
    p: &dyn Program,
    block: Block,
    needs_quad: &dyn Fn(Inst) -> bool,
    after: &mut Sequel,
    found: &mut FxHashMap<Inst, Sequel>,
) {
    for &inst in p.block(block).insts.iter().rev() {
        let (op, repeated) = (p.op(inst), after.repeats);
        if op.to::<Discard>().is_some() {
            found.insert(inst, *after);
        }
        let blocks = p.blocks_of(inst);
        if !repeated && (op.to::<LoopPhi>().is_some() || op.to::<UntilPhi>().is_some()) {
            after.repeats = true;
            for &inner in &blocks {
                p.walk(inner, &mut |inst| after.needs_quad |= needs_quad(inst));
            }
        }
        blocks.iter().rev().for_each(|&inner| follow(p, inner, needs_quad, after, found));
        *after = Sequel { needs_quad: after.needs_quad || needs_quad(inst), repeats: repeated };
    }
}

instruction!(Discard, |e, _| {
    let sequel = e.inst.and_then(|inst| e.sequels.get(&inst).copied());
    if e.demotes(sequel.ok_or_else(|| e.ill_formed("only a fragment shader can discard"))?) {
        e.out.require(Capability::DemoteToHelperInvocation);
        e.out.effect(Code::DemoteToHelperInvocation, &[]);
        Ok(())
    } else {
        let is_new = e.is_at_least(Version::CORE_DEMOTION);
        e.end_invocation(if is_new { Code::TerminateInvocation } else { Code::Kill }, &[])
    }
});

impl Emitter<'_> {
    fn demotes(&self, Sequel { needs_quad, repeats }: Sequel) -> bool {
        // An invocation that begins an interlock must reach its end.
        self.is_wrapped_in_interlock()
            || match self.is_at_least(Version::CORE_DEMOTION) {
                true => needs_quad || !repeats,
                false => needs_quad && self.header.demotes,
            }
    }

    /// Writes an instruction that ends the invocation.
    pub(crate) fn end_invocation(&mut self, code: Code, operands: &[Id]) -> Result<()> {
        if self.flow.continuing_depth == 0 {
            self.leave_loop_header();
            self.terminate(code, operands);
            return Ok(());
        } else if !operands.is_empty() {
            return Err(self
                .error("the shader cannot end like this in the step or the last test of a loop"));
        }
        // A continue construct may have no exit but its back edge. It may call a function that has one.
        let known = self.flow.endings.iter().find(|ending| ending.0 == code).map(|ending| ending.1);
        let function = known.unwrap_or_else(|| self.out.id());
        self.flow.endings.extend(known.is_none().then_some((code, function)));
        let void = self.out.ty(Code::TypeVoid, &[]);
        self.out.value(Code::FunctionCall, void, &[function]);
        Ok(())
    }

    /// Writes the functions that continuing blocks call to end the invocation.
    pub(crate) fn ending_functions(&mut self) {
        for (code, function) in std::mem::take(&mut self.flow.endings) {
            let (void, label) = (self.out.ty(Code::TypeVoid, &[]), self.out.id());
            let start = self.function_start(function, void, &[]);
            self.out.effect(Code::Function, &start);
            self.open(label);
            self.terminate(code, &[]);
            self.end_function();
        }
    }
}
