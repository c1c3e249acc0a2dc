//! The walk over a program, and its control flow.

use crate::Options;
use crate::interface::Interface;
use crate::internal::*;
use crate::literals::Literals;
use crate::samplers::Samplers;
use crate::uniforms::Uniforms;

/// Emits the forms of one program.
pub struct Emitter<'a> {
    pub(crate) p: &'a dyn Program,
    pub(crate) profile: Profile,
    pub(crate) options: Options,
    pub(crate) interface: Interface,
    pub(crate) uniforms: Uniforms<'a>,
    pub(crate) samplers: Samplers,
    pub(crate) literals: Literals,
    /// The `Write` of the instruction that is being emitted.
    pub(crate) write: Option<Write>,
    visit: &'a dyn Fn(Inst, &mut Emitter) -> Result<()>,
    /// The components of each temporary register that are written.
    written: std::cell::OnceCell<FxHashMap<u32, u8>>,
    code: Vec<Instruction>,
    span: Span,
    nesting: Nesting,
}

/// What is around an instruction.
#[derive(Clone, Copy, Default)]
struct Nesting {
    branches: u32,
    loops: u32,
    /// Whether neighbouring pixels may not all be there.
    is_divergent: bool,
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(
        p: &'a dyn Program,
        visit: &'a dyn Fn(Inst, &mut Emitter) -> Result<()>,
        options: Options,
        blocks: &'a std::collections::BTreeMap<Var, nanoshade_reflect::Block>,
    ) -> Result<Self> {
        let profile = options.profile;
        let uniforms = Uniforms::of(p, profile, blocks)?;
        Ok(Self {
            p,
            profile,
            options,
            interface: Interface::of(p, profile)?,
            literals: Literals::beside(&uniforms),
            uniforms,
            samplers: Samplers::of(p, profile)?,
            write: None,
            visit,
            written: Default::default(),
            code: Vec::new(),
            span: p.function(p.entry()).span,
            nesting: Nesting::default(),
        })
    }

    /// All its definitions, declarations and instructions.
    pub(crate) fn program(&mut self) -> Result<Vec<Instruction>> {
        self.block(self.p.function(self.p.entry()).body, Nesting::default())?;
        let declarations = [self.interface.declarations(), self.samplers.declarations()].concat();
        Ok([self.literals.definitions(), declarations, std::mem::take(&mut self.code)].concat())
    }

    /// What makes a value is emitted by the instruction that uses it, or by its `Write`.
    fn block(&mut self, block: Block, nesting: Nesting) -> Result<()> {
        self.fits(nesting.loops, self.profile.limits().loops, "levels of loops")?;
        self.fits(nesting.branches, Profile::NESTING, "levels of branches")?;
        let (p, outer) = (self.p, std::mem::replace(&mut self.nesting, nesting));
        let mut statements =
            p.block(block).insts.iter().filter(|&&inst| p.results(inst).len() == 0);
        statements.try_for_each(|&inst| self.emit(inst)).map(|()| self.nesting = outer)
    }

    pub(crate) fn emit(&mut self, inst: Inst) -> Result<()> {
        let outer = std::mem::replace(&mut self.span, self.p.span(inst));
        (self.visit)(inst, self).map(|()| self.span = outer)
    }

    pub(crate) fn push(&mut self, mut instruction: Instruction) {
        let is_partial = self.options.partial_precision && self.profile.is_pixel();
        if let Some(to) = instruction.destination.as_mut().filter(|_| instruction.name != "texkill")
        {
            to.partial_precision = is_partial && to.register != Register::DEPTH;
        }
        self.code.push(Instruction { span: self.span, ..instruction });
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span, message)
    }

    pub(crate) fn ill_formed(&self, what: &str) -> Diagnostic {
        nanopass::internal_error(self.span, self.p.ir_name(), what)
    }

    pub(crate) fn fits(&self, count: u32, limit: u32, what: &str) -> Result<()> {
        crate::limits::fits(self.profile, self.span, count, limit, what)
    }

    /// Refuses the gradient of a computed value where pixels may have parted.
    pub(crate) fn allow_gradient(&self, of: &Source) -> Result<()> {
        if self.nesting.is_divergent && of.register.0 == File::TEMP {
            return Err(self.error(
                "this takes a gradient in a loop whose rounds vary, and that cannot be unrolled",
            ));
        }
        Ok(())
    }

    /// `if_lt` or `break_lt`, and their kin.
    fn compare(&mut self, name: &'static str, opcode: u32, condition: Value) -> Result<()> {
        let &Test { relation, left, right } =
            self.p.made_by(condition).ok_or_else(|| self.ill_formed("expected a test"))?;
        let control = match relation {
            Relation::Eq => 2,
            Relation::Ge => 3,
            Relation::Lt => 4,
            Relation::Ne => 5,
        };
        let sources = self.sources(&[(left, None), (right, None)])?;
        self.push(Instruction::new(name, opcode | control << 16, 3).of(sources));
        Ok(())
    }

    /// `rep` gives up after 255 rounds, so a loop with no known bound is one `rep` inside another.
    /// A flag tells the outer whether the inner ended by the loop's own exit.
    fn unbounded_loop(&mut self, body: Block, continuing: Block) -> Result<()> {
        let inside = Nesting { loops: self.nesting.loops + 2, is_divergent: true, ..self.nesting };
        self.fits(
            inside.loops,
            self.profile.limits().loops,
            "levels of loops, where one with no provable bound takes two",
        )?;
        self.fits(inside.branches + 1, Profile::NESTING, "levels of branches")?;
        let ((flag, at), values) =
            (self.spare(|written| written != 15), self.literals.whole([0.0, 1.0, 0.0, 0.0]));
        let lane = |register: Register, lane| Source { swizzle: [lane; 4], ..register.into() };
        let set = |to| {
            Instruction::new("mov", 1, 1)
                .to(Destination { mask: 1 << at, ..flag.into() })
                .of([lane(values, to)])
        };
        let repeat =
            Instruction::new("rep", 38, 3).of([self.literals.count(Profile::ROUNDS).into()]);
        self.code.extend([repeat.clone(), repeat]);
        self.block(body, inside)?;
        self.push(set(1));
        self.compare("breakc", 45, self.p.block(body).results[0])?;
        self.block(continuing, inside)?;
        let end = Instruction::new("endrep", 39, 2);
        let leave =
            Instruction::new("breakc", 45 | 5 << 16, 3).of([lane(flag, at), lane(values, 0)]);
        self.code.extend([set(0), end.clone(), leave, end]);
        Ok(())
    }

    /// The first temporary register that `is_spare`, given the components that instructions write.
    fn spare(&self, is_spare: fn(u8) -> bool) -> (Register, u8) {
        let p = self.p;
        let written = self.written.get_or_init(|| {
            let mut written = FxHashMap::<u32, u8>::default();
            p.walk(p.function(p.entry()).body, &mut |inst| {
                if let Some(Write { place, lanes, .. }) = p.op(inst).to()
                    && let Some(Temp { number, .. }) =
                        p.root(*place).and_then(|var| p.variable_as(var))
                {
                    lanes.iter().for_each(|lane| *written.entry(*number).or_default() |= 1 << lane);
                }
            });
            written
        });
        let mask = |number| written.get(&number).copied().unwrap_or(0);
        let number = (0..).find(|&number| is_spare(mask(number))).unwrap_or(0);
        (Register(File::TEMP, number), mask(number).trailing_ones() as u8)
    }

    /// A temporary register that no instruction writes.
    pub(crate) fn spare_register(&self) -> Register {
        self.spare(|written| written == 0).0
    }

    /// The `i` register that holds a loop's count.
    fn rounds(&mut self, count: Value) -> Result<Register> {
        let Some(Immediate { lanes }) = self.p.made_by(count) else {
            return self.uniform_register(count);
        };
        let rounds = lanes[0].number() as u32;
        self.fits(rounds, Profile::ROUNDS, "rounds of one loop")?;
        Ok(self.literals.count(rounds))
    }
}

instruction!(If, |e, &If { condition, then, otherwise, .. }| {
    let is_empty = |block| e.p.block(block).insts.iter().all(|&inst| e.p.results(inst).len() > 0);
    let (has_then, has_else, mut inside) = (!is_empty(then), !is_empty(otherwise), e.nesting);
    inside.branches += 1;
    if !has_then && !has_else {
        return Ok(());
    } else if let Some(&Flag { value }) = e.p.made_by(condition) {
        let flag = e.uniform_register(value)?;
        e.push(Instruction::new("if", 40, 3).of([flag.into()]));
    } else {
        inside.is_divergent = true;
        e.compare("ifc", 41, condition)?;
    }
    e.block(then, inside)?;
    if has_else {
        e.push(Instruction::new("else", 42, 1));
        e.block(otherwise, inside)?;
    }
    e.push(Instruction::new("endif", 43, 1));
    Ok(())
});

instruction!(Until, |e, &Until { hint, body, continuing }| {
    let exit = e.p.block(body).results[0];
    if hint == Some(Hint::Keep) && e.p.made_by::<Test>(exit).is_some() {
        return e.unbounded_loop(body, continuing);
    }
    let (count, mut inside) = (e.p.made_by::<Exhausted>(exit).map(|exit| exit.count), e.nesting);
    (inside.loops, inside.is_divergent) =
        (inside.loops + 1, inside.is_divergent || count.is_none());
    let rounds = match count {
        Some(count) => e.rounds(count)?,
        None => e.literals.count(Profile::ROUNDS),
    };
    e.push(Instruction::new("rep", 38, 3).of([rounds.into()]));
    e.block(body, inside)?;
    if count.is_none() {
        e.fits(inside.branches + 1, Profile::NESTING, "levels of branches")?;
        e.compare("breakc", 45, exit)?;
    }
    e.block(continuing, inside)?;
    e.push(Instruction::new("endrep", 39, 2));
    // The machine tests its count at the top, so the body has not yet run for the last time.
    count.map_or(Ok(()), |_| e.block(body, e.nesting))
});

instruction!(Test | Flag | Exhausted | Indexed | Load | Combine | ImageOf, |e, _| {
    Err(e.ill_formed("what is only an operand is written to a register"))
});
