//! Prints any program as IR text.

use super::labels::Labels;
use super::lexer::quote;
use super::{MAGIC, VERSION};
use crate::*;
use indexmap::IndexSet;
use std::fmt::{Display, Write};

/// Writes IR text. A hand-written [`Field`] uses it.
pub struct Printer<'a> {
    program: &'a dyn Program,
    text: String,
    indent: usize,
    /// What goes before the next field.
    separator: &'static str,
    labels: Labels,
    /// The numbers of the types that have a line of their own, and those lines.
    defined_types: IndexSet<usize>,
    type_definitions: String,
    /// What is being printed, and where that came from.
    item: Option<(Item, Span)>,
    parts: Vec<(Part, Span)>,
}

/// What a line of IR text stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Header,
    /// The definition of the type with this number.
    Type(usize),
    Of(Item, Role),
}

/// Which of an item's lines one is. Blocks are counted from the last, since that is how a `}` stays one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Gap,
    Head,
    Yield(u32),
    End(u32),
}

/// A program as IR text.
pub fn print(program: &dyn Program) -> String {
    Printer::new(program).program()
}

/// A program as IR text that goes on from some labels, with what each line stands for. Blocks are not yet counted.
pub(super) fn print_parts(
    program: &dyn Program,
    labels: Labels,
) -> (String, Vec<(Part, Span)>, Labels) {
    let mut printer = Printer { labels, ..Printer::new(program) };
    let text = printer.program();
    let types = printer.defined_types.into_iter().map(Part::Type);
    let first = std::iter::once(Part::Header).chain(types).map(|part| (part, Span::NONE));
    (text, first.chain(printer.parts).collect(), printer.labels)
}

/// A type as IR text, for messages.
pub fn print_type(program: &dyn Program, ty: TypeId) -> String {
    let mut printer = Printer::new(program);
    printer.spell_type(ty);
    printer.text
}

/// One field as IR text.
pub fn print_field(program: &dyn Program, field: &impl Field) -> String {
    let mut printer = Printer::new(program);
    field.print(&mut printer);
    printer.text
}

/// One form as IR text, with its operands numbered from zero.
pub fn print_form(program: &dyn Program, form: &dyn Syntax) -> String {
    let mut printer = Printer::new(program);
    printer.form(form);
    printer.text
}

impl<'a> Printer<'a> {
    fn new(program: &'a dyn Program) -> Self {
        let (text, indent, separator, labels, defined_types, type_definitions, item, parts) =
            Default::default();
        Self {
            program,
            text,
            indent,
            separator,
            labels,
            defined_types,
            type_definitions,
            item,
            parts,
        }
    }

    fn program(&mut self) -> String {
        let program = self.program;
        program.any_header().print_header(self);
        let header = std::mem::take(&mut self.text);
        program.globals().iter().for_each(|&var| self.variable(var));
        program.functions().for_each(|(func, function)| self.function(func, function));
        let first_line = format!("{MAGIC} {VERSION} {} {header}", program.ir_name());
        format!("{}{}{}\n", first_line.trim_end(), self.type_definitions, self.text)
    }

    /// Writes text as it is.
    pub fn write(&mut self, text: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{text}");
    }

    /// Starts a field, with its label if it has one.
    pub fn field(&mut self, label: Option<&str>) {
        self.text += std::mem::replace(&mut self.separator, ", ");
        if let Some(label) = label {
            self.write(format_args!("{label}="));
        }
    }

    /// Writes `word(...)`, with what `fields` prints inside.
    pub fn group(&mut self, word: &str, fields: impl FnOnce(&mut Self)) {
        self.write(format_args!("{word}("));
        self.separator = "";
        fields(self);
        self.write(")");
        self.separator = ", ";
    }

    /// Writes a list in brackets.
    pub fn list<T: Field>(&mut self, items: &[T]) {
        self.write("[");
        self.separator = "";
        for item in items {
            self.field(None);
            item.print(self);
        }
        self.write("]");
        self.separator = ", ";
    }

    /// Writes a string in quotes.
    pub fn string(&mut self, text: &str) {
        self.write(quote(text));
    }

    pub(crate) fn value(&mut self, value: Value) {
        self.def('%', value.def());
    }

    pub(crate) fn place(&mut self, place: Place) {
        match place.as_var() {
            Some(var) => self.var(var),
            None => self.def('&', Def::from_index(place.index())),
        }
    }

    pub(crate) fn var(&mut self, var: Var) {
        self.text += self.labels.name(Item::Var(var), self.program.name(var));
    }

    pub(crate) fn func(&mut self, func: Func) {
        self.text += self.labels.name(Item::Func(func), &self.program.function(func).name);
    }

    pub(crate) fn ty(&mut self, ty: TypeId) {
        if !self.program.ty(ty).is_some_and(TypeForm::is_defined_once) {
            return self.spell_type(ty);
        }
        if !self.labels.types.get(&ty).is_some_and(|number| self.defined_types.contains(number)) {
            let outer = std::mem::take(&mut self.text);
            self.spell_type(ty);
            let (definition, number) =
                (std::mem::replace(&mut self.text, outer), self.labels.ty(ty));
            self.type_definitions += &format!("\n!{number} = {definition}");
            self.defined_types.insert(number);
        }
        let number = self.labels.ty(ty);
        self.write(format_args!("!{number}"));
    }

    fn spell_type(&mut self, ty: TypeId) {
        let Some(form) = self.program.ty(ty) else { return self.write("?") };
        self.group(&form.mnemonic(), |printer| form.print_fields(printer));
        if self.text.ends_with("()") {
            self.text.truncate(self.text.len() - 2);
        }
    }

    pub(crate) fn labelled_block(&mut self, label: &str, block: Block) {
        let data = self.program.block(block);
        if !(data.params.is_empty() && data.insts.is_empty() && data.results.is_empty()) {
            let space = if self.separator.is_empty() { "" } else { " " };
            self.write(format_args!("{space}{label}"));
            self.block(block);
            self.separator = " ";
        }
    }

    pub(crate) fn block(&mut self, block: Block) {
        let params = &self.program.block(block).params;
        if !params.is_empty() {
            self.group("", |printer| params.iter().for_each(|param| printer.typed(param.def())));
        }
        self.body(block, &[]);
    }

    fn body(&mut self, block: Block, locals: &[Var]) {
        let (block, item) = (self.program.block(block), self.item);
        self.write(" {");
        self.indent += 1;
        locals.iter().for_each(|&var| self.variable(var));
        block.insts.iter().for_each(|&inst| self.inst(inst));
        self.item = item;
        if !block.results.is_empty() {
            self.line(Role::Yield(0));
            self.write("yield");
            self.separator = " ";
            block.results.iter().for_each(|value| value.print_field("", false, self));
        }
        self.indent -= 1;
        self.line(Role::End(0));
        self.write("}");
    }

    fn line(&mut self, role: Role) {
        self.text.push('\n');
        self.parts.extend(self.item.map(|(item, span)| (Part::Of(item, role), span)));
        self.text.extend(std::iter::repeat_n("  ", self.indent));
        self.separator = "";
    }

    fn def(&mut self, sigil: char, def: Def) {
        let number = self.labels.def(def);
        self.write(format_args!("{sigil}{number}"));
    }

    fn typed(&mut self, def: Def) {
        self.field(None);
        self.def(if self.program.is_place(def) { '&' } else { '%' }, def);
        self.write(": ");
        self.ty(self.program.type_of(def.value()));
    }

    fn form(&mut self, form: &dyn Syntax) {
        self.write(form.mnemonic());
        self.separator = " ";
        form.print_fields(self);
    }

    fn inst(&mut self, inst: Inst) {
        self.item = Some((Item::Inst(inst), self.program.span(inst)));
        self.line(Role::Head);
        self.program.results(inst).for_each(|def| self.typed(def));
        if self.program.results(inst).len() > 0 {
            self.write(" = ");
        }
        if self.program.is_relaxed(inst) {
            self.write("relaxed ");
        }
        self.form(self.program.op(inst));
    }

    fn variable(&mut self, var: Var) {
        self.item = Some((Item::Var(var), self.program.declared_at(var)));
        self.line(Role::Head);
        self.var(var);
        self.write(" = ");
        self.program.variable(var).into_iter().for_each(|form| self.form(form));
    }

    fn function(&mut self, func: Func, function: &Function) {
        for (role, span) in [(Role::Gap, Span::NONE), (Role::Head, function.span)] {
            self.item = Some((Item::Func(func), span));
            self.line(role);
        }
        self.write("function ");
        self.func(func);
        let values = self.program.block(function.body).params.iter().map(|param| param.def());
        let params = values.chain(function.references.iter().filter_map(|place| place.def()));
        self.group("", |printer| params.for_each(|def| printer.typed(def)));
        self.separator = " -> ";
        function.results.iter().for_each(|ty| ty.print_field("", false, self));
        if func == self.program.entry() {
            self.write(" entry");
        }
        self.body(function.body, &function.locals);
    }
}
