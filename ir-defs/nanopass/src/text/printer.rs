//! Prints any program as IR text.

use super::lexer::{is_word_letter, quote};
use super::{MAGIC, VERSION};
use crate::*;
use rustc_hash::FxHashMap;
use std::fmt::{Display, Write};

/// Writes IR text. A hand-written [`Field`] uses it.
pub struct Printer<'a> {
    program: &'a dyn Program,
    text: String,
    indent: usize,
    /// What goes before the next field.
    separator: &'static str,
    /// Numbers follow the order of printing, so that equal programs give equal text.
    defs: FxHashMap<Def, usize>,
    types: FxHashMap<TypeId, usize>,
    type_definitions: String,
    names: FxHashMap<(char, usize), String>,
    name_counts: FxHashMap<(char, Name), usize>,
    /// Where what is being printed came from, and the same for each line so far.
    span: Span,
    spans: Vec<Span>,
}

/// A program as IR text.
pub fn print(program: &dyn Program) -> String {
    print_with_spans(program).0
}

/// A program as IR text, and where each line came from.
pub(super) fn print_with_spans(program: &dyn Program) -> (String, Vec<Span>) {
    let mut printer = Printer::new(program);
    program.any_header().print_header(&mut printer);
    let header = std::mem::take(&mut printer.text);
    program.globals().iter().for_each(|&var| printer.variable(var));
    program.functions().for_each(|(func, function)| printer.function(func, function));
    let first_line = format!("{MAGIC} {VERSION} {} {header}", program.ir_name());
    printer.spans.splice(0..0, std::iter::repeat_n(Span::NONE, 1 + printer.types.len()));
    let text = format!("{}{}{}\n", first_line.trim_end(), printer.type_definitions, printer.text);
    (text, printer.spans)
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
        let (text, type_definitions, defs, types, names, name_counts) = Default::default();
        Self {
            program,
            text,
            indent: 0,
            separator: "",
            defs,
            types,
            type_definitions,
            names,
            name_counts,
            span: Span::NONE,
            spans: Vec::new(),
        }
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
        self.name('$', var.index(), self.program.name(var));
    }

    pub(crate) fn func(&mut self, func: Func) {
        self.name('@', func.index(), &self.program.function(func).name);
    }

    pub(crate) fn ty(&mut self, ty: TypeId) {
        if !self.program.ty(ty).is_some_and(TypeForm::is_defined_once) {
            return self.spell_type(ty);
        }
        if !self.types.contains_key(&ty) {
            let outer = std::mem::take(&mut self.text);
            self.spell_type(ty);
            let definition = std::mem::replace(&mut self.text, outer);
            self.type_definitions += &format!("\n!{} = {definition}", self.types.len());
            self.types.insert(ty, self.types.len());
        }
        let number = self.types[&ty];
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
        let (block, span) = (self.program.block(block), self.span);
        self.write(" {");
        self.indent += 1;
        locals.iter().for_each(|&var| self.variable(var));
        block.insts.iter().for_each(|&inst| self.inst(inst));
        self.span = span;
        if !block.results.is_empty() {
            self.line();
            self.write("yield");
            self.separator = " ";
            block.results.iter().for_each(|value| value.print_field("", false, self));
        }
        self.indent -= 1;
        self.line();
        self.write("}");
    }

    fn line(&mut self) {
        self.text.push('\n');
        self.spans.push(self.span);
        self.text.extend(std::iter::repeat_n("  ", self.indent));
        self.separator = "";
    }

    fn def(&mut self, sigil: char, def: Def) {
        let next = self.defs.len();
        let number = *self.defs.entry(def).or_insert(next);
        self.write(format_args!("{sigil}{number}"));
    }

    fn name(&mut self, sigil: char, index: usize, name: &Name) {
        let text = self.names.entry((sigil, index)).or_insert_with(|| {
            let count = self.name_counts.entry((sigil, name.clone())).or_default();
            *count += 1;
            let plain = !name.is_empty() && name.chars().all(is_word_letter);
            let name = if plain { name.to_string() } else { quote(name) };
            if *count == 1 { format!("{sigil}{name}") } else { format!("{sigil}{name}#{count}") }
        });
        self.text += text;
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
        self.span = self.program.span(inst);
        self.line();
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
        self.span = self.program.declared_at(var);
        self.line();
        self.var(var);
        self.write(" = ");
        self.program.variable(var).into_iter().for_each(|form| self.form(form));
    }

    fn function(&mut self, func: Func, function: &Function) {
        for span in [Span::NONE, function.span] {
            self.span = span;
            self.line();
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
