//! The walk over a program, and its control flow.

use crate::internal::*;
use crate::resources::Resources;
use crate::signature::Interface;
use crate::tables::Tables;
use crate::{Options, hull};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

/// The deepest that `if`s and loops can nest.
const NESTING: usize = 64;
/// The bit that makes a test of a condition pass where it is not zero.
const IF_NONZERO: u32 = 1 << 18;

pub const MOV: u32 = 54;

/// Emits the forms of one program.
pub struct Emitter<'a> {
    pub(crate) p: &'a dyn Program,
    pub(crate) header: &'a Header,
    pub(crate) options: Options,
    pub(crate) interface: Interface,
    pub(crate) resources: Resources<'a>,
    /// The local arrays, by their numbers.
    pub(crate) indexables: IndexSet<Var>,
    /// The shared variables by their numbers, each with its stride if it is structured.
    pub(crate) shared: IndexMap<Var, Option<u32>>,
    pub(crate) tables: Tables,
    /// The optional features that its instructions need.
    pub(crate) features: IndexSet<Feature>,
    /// The number of this phase's first array. vkd3d needs them to differ from phase to phase.
    pub(crate) first_indexable: u32,
    pub(crate) temps: u32,
    pub(crate) phase: Phase,
    /// The `Write` of the instruction that is being emitted.
    pub(crate) destination: Option<Write>,
    /// Where the read that comes next puts its status.
    pub(crate) status: Option<Operand>,
    /// The last stream that is used.
    pub(crate) last_stream: u32,
    visit: &'a dyn Fn(Inst, &mut Emitter) -> Result<()>,
    code: Vec<Instruction>,
    span: Span,
    depth: usize,
    /// The values that are written to a register.
    written: FxHashSet<Value>,
}

/// A hull shader is two programs. Any other stage is one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Only,
    ControlPoints,
    /// What the first invocation says of the patch.
    Patch,
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(
        p: &'a dyn Program,
        header: &'a Header,
        visit: &'a dyn Fn(Inst, &mut Emitter) -> Result<()>,
        options: &Options,
        blocks: &'a crate::resources::Blocks,
    ) -> Result<Self> {
        let mut written = FxHashSet::default();
        p.walk_all(&mut |inst| written.extend(p.op(inst).to::<Write>().map(|write| write.value)));
        Ok(Self {
            p,
            header,
            options: *options,
            interface: Interface::of(p, header, options)?,
            resources: Resources::of(p, header, options, blocks)?,
            indexables: IndexSet::new(),
            shared: IndexMap::new(),
            tables: Tables::default(),
            features: IndexSet::new(),
            first_indexable: 0,
            temps: 0,
            phase: Phase::Only,
            destination: None,
            status: None,
            last_stream: 0,
            visit,
            code: Vec::new(),
            span: p.function(p.entry()).span,
            depth: 0,
            written,
        })
    }

    /// All its declarations and instructions.
    pub(crate) fn program(&mut self) -> Result<Vec<Instruction>> {
        let insts = &self.p.block(self.p.function(self.p.entry()).body).insts;
        let phases = if self.header.stage == Stage::TessControl {
            let barrier = insts.iter().position(|&inst| self.p.op(inst).to::<Barrier>().is_some());
            // Unless the patch has a block that needs nothing else, it is the whole program again.
            let (points, patch) = match patch_phase(self.p) {
                Some((_, block)) => (&insts[..insts.len() - 1], &self.p.block(block).insts),
                None => (&insts[..], insts),
            };
            let mut code = Vec::new();
            if self.header.patches.is_none_or(|patches| patches.outputs != Some(0)) {
                code.push(Instruction::new("hs_control_point_phase", 114, []));
                code.extend(
                    self.phase(Phase::ControlPoints, &points[..barrier.unwrap_or(points.len())])?,
                );
            }
            let mut patch = self.phase(Phase::Patch, patch)?;
            if self.only_passes_on(&code, &patch) {
                code.clear();
            }
            let edges = hull::instanced_edges(&mut patch).unwrap_or_default();
            [code, edges, vec![hull::fork_phase()], patch].concat()
        } else {
            self.phase(Phase::Only, insts)?
        };
        Ok([self.global_declarations()?, phases].concat())
    }

    fn phase(&mut self, phase: Phase, insts: &[Inst]) -> Result<Vec<Instruction>> {
        self.first_indexable += self.indexables.len() as u32;
        (self.phase, self.temps, self.indexables) = (phase, 0, IndexSet::new());
        self.interface.start_phase();
        self.emit_all(insts)?;
        if self.code.last().is_none_or(|last| last.name != "ret") {
            self.add("ret", 62, []);
        }
        Ok([self.phase_declarations()?, std::mem::take(&mut self.code)].concat())
    }

    /// What makes a value is emitted by the instruction that uses it, or by its `Write`. An atomic may have neither.
    fn is_statement(&self, inst: Inst) -> bool {
        self.p.result(inst, 0).is_none_or(|def| {
            self.p.op(inst).effects().is_observable() && !self.written.contains(&def.value())
        })
    }

    fn emit_all(&mut self, insts: &[Inst]) -> Result<()> {
        insts
            .iter()
            .try_for_each(|&inst| if self.is_statement(inst) { self.emit(inst) } else { Ok(()) })
    }

    pub(crate) fn emit(&mut self, inst: Inst) -> Result<()> {
        let outer = std::mem::replace(&mut self.span, self.p.span(inst));
        (self.visit)(inst, self).map(|()| self.span = outer)
    }

    fn nested(&mut self, block: Block) -> Result<()> {
        self.depth += 1;
        if self.depth > NESTING {
            return Err(
                self.error(format!("control flow is nested past Direct3D's limit of {NESTING}"))
            );
        }
        self.emit_all(&self.p.block(block).insts).map(|()| self.depth -= 1)
    }

    pub(crate) fn add(
        &mut self,
        name: &'static str,
        token: u32,
        operands: impl Into<Vec<Operand>>,
    ) {
        self.push(Instruction::new(name, token, operands));
    }

    /// Two inputs or outputs of the IR may share a register, so that two moves in a row are one.
    pub(crate) fn add_move(&mut self, to: Operand, from: Operand) {
        let last = self.code.last_mut().filter(|last| last.token == MOV);
        if last.and_then(|last| last.widen(&to, &from)).is_none() {
            self.add("mov", MOV, [to, from]);
        }
    }

    /// Adds an instruction with one of its two results. The one before may have the other, as a sine has its cosine.
    pub(crate) fn push_half(&mut self, half: Instruction) {
        if self.code.last_mut().and_then(|last| last.complete(&half)).is_none() {
            self.push(half);
        }
    }

    /// Whether the last instruction ends a loop that has no `break`, so that the next could never run.
    fn is_past_endless_loop(&self) -> bool {
        let mut depth = 0;
        let mut inside = self.code.iter().rev().map_while(|instruction| {
            depth +=
                i32::from(instruction.name == "endloop") - i32::from(instruction.name == "loop");
            (depth > 0).then_some(depth == 1 && instruction.name.starts_with("break"))
        });
        inside.next().is_some() && !inside.any(|is_break| is_break)
    }

    pub(crate) fn push(&mut self, instruction: Instruction) {
        self.code.push(Instruction { span: self.span, ..instruction });
    }

    /// Emits an instruction that tests a condition, and acts if that is as `wanted`.
    pub(crate) fn add_test(
        &mut self,
        name: &'static str,
        opcode: u32,
        condition: Value,
        wanted: bool,
    ) -> Result<()> {
        let test = self.p.made_by::<WordTest>(condition);
        let word = self.scalar(test.map_or(condition, |test| test.value))?;
        let is_for_zero = test.is_some_and(|test| test.is_zero) == wanted;
        self.add(name, opcode | if is_for_zero { 0 } else { IF_NONZERO }, [word]);
        Ok(())
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span, message)
    }

    pub(crate) fn ill_formed(&self, what: &str) -> Diagnostic {
        nanopass::internal_error(self.span, self.p.ir_name(), what)
    }

    /// Refuses something that the shader model lacks.
    pub(crate) fn needs(&self, model: Model, what: &str) -> Result<()> {
        self.options.model.allows(model, what).map_err(|reason| self.error(reason))
    }
}

instruction!(If, |e, &If { condition, then, otherwise, .. }| {
    let is_empty = |block| e.p.block(block).insts.iter().all(|&inst| !e.is_statement(inst));
    let only_jump = |block| {
        let mut statements = e.p.block(block).insts.iter().filter(|&&inst| e.is_statement(inst));
        match e.p.op(*statements.next()?) {
            op if op.to::<Break>().is_some() => Some(("breakc", 3)),
            op => op.to::<Return>().and(Some(("retc", 63))),
        }
    };
    match (is_empty(then), is_empty(otherwise)) {
        (true, true) => return Ok(()),
        (holds, fails)
            if let Some((name, opcode)) = only_jump(if holds { otherwise } else { then })
                && (holds || fails) =>
        {
            return e.add_test(name, opcode, condition, fails);
        }
        (true, false) => {
            e.add_test("if", 31, condition, false)?;
            e.nested(otherwise)?;
        }
        (false, has_no_else) => {
            e.add_test("if", 31, condition, true)?;
            e.nested(then)?;
            if !has_no_else {
                e.add("else", 18, []);
                e.nested(otherwise)?;
            }
        }
    }
    e.add("endif", 21, []);
    Ok(())
});

instruction!(Until, |e, &Until { body, continuing, .. }| {
    e.add("loop", 48, []);
    e.nested(body)?;
    e.add_test("breakc", 3, e.p.block(body).results[0], true)?;
    e.nested(continuing)?;
    e.add("endloop", 22, []);
    Ok(())
});

instruction!(Loop, |e, &Loop { body, continuing, .. }| {
    e.add("loop", 48, []);
    e.nested(body)?;
    e.nested(continuing)?;
    e.add("endloop", 22, []);
    Ok(())
});

instruction!(Break, |e, _| {
    e.add("break", 2, []);
    Ok(())
});

instruction!(Return, |e, _| {
    if !e.is_past_endless_loop() {
        e.add("ret", 62, []);
    }
    Ok(())
});

instruction!(WordTest, |e, _| Err(e.ill_formed("a test is written to a register")));
