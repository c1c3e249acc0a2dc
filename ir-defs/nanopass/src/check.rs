//! The one checker: operand types and scopes, for any IR.
//!
//! Which forms may appear is rustc's business. This runs in tests, on parsed IR text and after a
//! user's pass, and there it also looks for the cases and patterns that the IR excludes.

use crate::erased::AnyForm;
use crate::interpret::Jump;
use crate::*;

/// Where an instruction stands, for [`Operation::check_scope`].
pub struct Scope<'a> {
    /// The program.
    pub program: &'a dyn Program,
    /// The function that it is in.
    pub function: &'a Function,
    enclosing: Vec<(Inst, Block)>,
    defs: Vec<bool>,
    variables: Vec<bool>,
    used_blocks: Vec<bool>,
}

const ILL_FORMED: &str = "ill-formed ";

/// An error in what the compiler itself made, such as a program of the IR called `what`.
pub fn internal_error(span: Span, what: &str, message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(span, format!("{ILL_FORMED}{what}: {message}"))
}

/// Whether a pass's error is its own fault, and not a refusal of its input.
pub fn is_internal(error: &Diagnostic) -> bool {
    error.message.starts_with(ILL_FORMED)
}

/// Checks that every instruction is well typed, and uses only what is in scope.
pub fn check(program: &dyn Program) -> Result<()> {
    let entry = program.function(program.entry());
    let mut scope = Scope {
        program,
        function: entry,
        enclosing: Vec::new(),
        defs: vec![false; program.def_count()],
        variables: vec![false; program.var_count()],
        used_blocks: vec![false; program.block_count()],
    };
    if !entry.references.is_empty() || !program.block(entry.body).params.is_empty() {
        return Err(scope.error(entry.span, "the entry function has parameters"));
    }
    program.globals().iter().for_each(|var| scope.variables[var.index()] = true);
    program.functions().try_for_each(|(_, function)| scope.check_function(function))?;
    exclusion(program, program.ir(), program.ir().unrestricted())
        .map_or(Ok(()), |(span, name)| Err(scope.error(span, format!("the IR has no `{name}`"))))
}

/// The place and the name of the first case or pattern in a program that `ir` excludes and `known` does not.
pub(crate) fn exclusion(
    p: &dyn Program,
    ir: &IrInfo,
    known: &IrInfo,
) -> Option<(Span, &'static str)> {
    let cases: Vec<_> = ir.lacks_beyond(known).collect();
    let pattern = |pattern: &PatternInfo| Some((p.span((pattern.find)(p)?), pattern.name));
    (!cases.is_empty())
        .then(|| first_case(p, &cases))
        .flatten()
        .or_else(|| ir.forbids_beyond(known).find_map(pattern))
}

/// Dead code and unused types stay in a module's tables, so this follows only what is in its text.
fn first_case(p: &dyn Program, cases: &[&CaseInfo]) -> Option<(Span, &'static str)> {
    // A type comes after the types in it.
    let mut in_type = Vec::new();
    let find = |form: &dyn Syntax, in_type: &[Option<&'static str>]| {
        let mut found = cases.iter().find(|case| (case.occurs)(form, p)).map(|case| case.name);
        form.visit(&mut |id| {
            if let Id::Type(ty) = id {
                found = found.or(in_type[ty.index()]);
            }
        });
        found
    };
    for index in 0..p.type_count() {
        in_type.push(find(p.shape().type_form(TypeId::from_index(index)), &in_type));
    }
    let in_inst = |inst| {
        let made = || p.results(inst).find_map(|def| in_type[p.type_of(def.value()).index()]);
        Some((p.span(inst), find(p.op(inst), &in_type).or_else(made)?))
    };
    let in_variable = |var| Some((p.declared_at(var), find(p.variable(var)?, &in_type)?));
    p.find(|inst| in_inst(inst).is_some())
        .and_then(in_inst)
        .or_else(|| p.variables().find_map(in_variable))
}

/// The case that a form is, or makes, and that the program's IR lacks.
pub(crate) fn lacked_case(p: &dyn Program, form: &AnyForm) -> Option<&'static str> {
    let find = |form: &dyn Syntax| {
        p.ir().lacks.iter().find(|case| (case.occurs)(form, p)).map(|case| case.name)
    };
    match form {
        AnyForm::Op(op) => find(&**op).or_else(|| match op.typing(p) {
            Ok(Typed::New(ty)) => find(&*ty),
            _ => None,
        }),
        AnyForm::Type(ty) => find(&**ty),
        AnyForm::Variable(variable) => find(&**variable),
    }
}

impl<'a> Scope<'a> {
    /// Checks that a jump from here has somewhere to land, which takes `values`.
    pub fn check_jump(&self, jump: Jump, values: &[Value]) -> std::result::Result<(), String> {
        let catches = self
            .enclosing
            .iter()
            .rev()
            .map(|&(inst, block)| self.program.op(inst).catches(jump, block, self.program));
        let function = (jump == Jump::Return).then(|| Catch::Takes(self.function.results.clone()));
        match catches.chain(function).find(|catch| !matches!(catch, Catch::Passes)) {
            Some(Catch::Takes(types)) => {
                ensure(self.program.types_of(values) == types, "it carries the wrong types")
            }
            _ => Err("it has nowhere to jump to from here".into()),
        }
    }

    fn error(&self, span: Span, message: impl std::fmt::Display) -> Diagnostic {
        internal_error(span, self.program.ir_name(), message)
    }

    fn check_function(&mut self, function: &'a Function) -> Result<()> {
        self.function = function;
        self.set_own(true);
        self.check_block(function.body, function.span)?;
        self.set_own(false);
        let body = self.program.block(function.body);
        if !body.diverges && self.program.types_of(&body.results) != function.results {
            return Err(self.error(
                function.span,
                format!("`{}` does not yield its result types", function.name),
            ));
        }
        Ok(())
    }

    fn set_own(&mut self, visible: bool) {
        self.function.locals.iter().for_each(|var| self.variables[var.index()] = visible);
        self.function.references.iter().for_each(|place| self.defs[place.index()] = visible);
    }

    fn check_block(&mut self, block: Block, span: Span) -> Result<()> {
        let (program, data) = (self.program, self.program.block(block));
        if std::mem::replace(&mut self.used_blocks[block.index()], true) {
            return Err(self.error(span, "a block is used twice"));
        }
        if !data.params.iter().all(|&param| program.has_values(program.type_of(param))) {
            return Err(self.error(span, "a parameter's type has no values"));
        }
        data.params.iter().for_each(|param| self.defs[param.index()] = true);
        for (position, &inst) in data.insts.iter().enumerate() {
            let op = program.op(inst);
            let ends_block = data.diverges && position + 1 == data.insts.len();
            self.check_inst(inst, ends_block).map_err(|reason| {
                self.error(program.span(inst), format!("`{}`: {reason}", op.mnemonic()))
            })?;
            for inner in program.blocks_of(inst) {
                self.enclosing.push((inst, inner));
                self.check_block(inner, program.span(inst))?;
                self.enclosing.pop();
            }
            program.results(inst).for_each(|def| self.defs[def.index()] = true);
        }
        if !data.results.iter().all(|&value| self.is_visible(value.into())) {
            return Err(self.error(span, "a block yields a value that is not in scope"));
        }
        let own = data.insts.iter().flat_map(|&inst| program.results(inst));
        own.chain(data.params.iter().map(|param| param.def()))
            .for_each(|def| self.defs[def.index()] = false);
        Ok(())
    }

    fn is_visible(&self, id: Id) -> bool {
        let def = id.def().is_none_or(|def| self.defs.get(def.index()) == Some(&true));
        def && id.var().is_none_or(|var| self.variables.get(var.index()) == Some(&true))
    }

    fn check_inst(&self, inst: Inst, ends_block: bool) -> std::result::Result<(), String> {
        let (program, op) = (self.program, self.program.op(inst));
        let mut visible = true;
        op.visit(&mut |id| visible &= self.is_visible(id));
        ensure(visible, "an operand is not in scope")?;
        ensure(op.diverges(program) == ends_block, "a jump must end its block")?;
        let expected: List<_> = match op.typing(program)? {
            Typed::Nothing => List::new(),
            Typed::Known(ty) => List::from_slice(&[ty]),
            Typed::New(form) => List::from_slice(&[program
                .find_type(&*form)
                .ok_or("its result has the wrong type")?]),
            Typed::Several(types) => types,
        };
        let found = program.results(inst).map(|def| program.type_of(def.value()));
        ensure(found.eq(expected), "its result has the wrong type")?;
        let is_held =
            |def: Def| program.is_place(def) || program.has_values(program.type_of(def.value()));
        ensure(program.results(inst).all(is_held), "its result's type has no values")?;
        op.check_scope(self)
    }
}
