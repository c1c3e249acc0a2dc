//! Parses whole modules: the first line, definitions, functions and blocks.

use super::lexer::{Kind, Token, tokens, unquote};
use super::{MAGIC, Parser, VERSION};
use crate::erased::AnyForm;
use crate::module::AnyModule;
use crate::*;

/// Parses and checks IR text whose first byte is at `start`.
pub fn parse<I: Ir>(text: &str, start: Span) -> Result<Module<I>> {
    Module::from_any(parse_any(I::INFO, text, start)?)
}

pub(crate) fn parse_any(ir: &'static IrInfo, text: &str, start: Span) -> Result<AnyModule> {
    let tokens = tokens(text, start)?;
    let mut builder = RawBuilder::new(ir, (ir.default_header)(), 0);
    let mut parser = Parser::new(&tokens, 0, &mut builder);
    parser.first_line(ir.name)?;
    // Typing rules may look at the header, so it is in place before any form is added.
    parser.target.module.header = (ir.default_header)().parse_another(&mut parser)?;
    let entry = parser.module()?;
    let module = builder.finish(entry)?;
    check(&module)?;
    Ok(module)
}

/// The name of the IR that `text` is in, or `None` if it is not IR text.
pub fn ir_name(text: &str) -> Option<&str> {
    let line = text
        .split(['\n', '\r'])
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with("//"))?;
    let mut words = line.split_whitespace();
    (words.next()? == MAGIC).then(|| words.nth(1).unwrap_or_default())
}

impl RawBuilder {
    /// Adds a parsed form. `add` gives nothing for a form of the wrong kind.
    pub(super) fn attempt<T>(
        &mut self,
        span: Span,
        add: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T> {
        self.span = span;
        let added = add(self);
        match self.take_error() {
            Some(error) => Err(error),
            None => added.ok_or_else(|| Diagnostic::error(span, "the form is not in this IR")),
        }
    }
}

/// A name that is being defined, with its type if the text gives one.
type Binding<'a> = (Token<'a>, Option<TypeId>);

/// A function whose body starts at token `body`.
struct Signature<'a> {
    func: Func,
    values: Vec<Token<'a>>,
    places: Vec<Token<'a>>,
    is_entry: bool,
    body: usize,
}

/// A variable's or function's name, without its sigil, quotes and `#2`.
fn plain_name(token: Token) -> Name {
    let name = &token.text[1..];
    match name.rfind('"') {
        Some(end) => unquote(&name[..=end]).unwrap_or_default().into(),
        None => name.split('#').next().unwrap_or_default().into(),
    }
}

impl<'a> Parser<'a> {
    fn first_line(&mut self, ir: &str) -> Result<()> {
        self.expect(MAGIC)?;
        let (span, version) = (self.peek().span, u32::parse(self)?);
        if version != VERSION {
            let message =
                format!("this is IR text of format {version}; this release reads format {VERSION}");
            return Err(Diagnostic::error(span, message));
        }
        self.expect(ir)
    }

    /// Everything after the header. Gives the entry function.
    fn module(&mut self) -> Result<Func> {
        while self.peek().text.starts_with(['!', '$']) {
            self.definition(false)?;
        }
        // Signatures first, so that a call may come before its callee.
        let mut signatures = Vec::new();
        while self.peek().kind != Kind::End {
            signatures.push(self.signature()?);
        }
        let entries: Vec<_> = signatures.iter().filter(|signature| signature.is_entry).collect();
        let [&Signature { func: entry, .. }] = entries[..] else {
            return Err(Diagnostic::error(
                self.peek().span,
                "exactly one function must be marked `entry`",
            ));
        };
        for Signature { func, values, places, body, .. } in signatures {
            let function = self.target.program().function(func).clone();
            let params = self.target.program().block(function.body).params.clone();
            values
                .into_iter()
                .zip(params)
                .try_for_each(|(name, value)| self.bind(name, value.into()))?;
            places
                .into_iter()
                .zip(function.references)
                .try_for_each(|(name, place)| self.bind(name, place.into()))?;
            self.at = body;
            self.target.define(func);
            self.body()?;
        }
        Ok(entry)
    }

    fn bind(&mut self, name: Token<'a>, id: Id) -> Result<()> {
        match self.names.insert(name.text, id) {
            None => Ok(()),
            Some(_) => {
                Err(Diagnostic::error(name.span, format!("`{:.40}` is defined twice", name.text)))
            }
        }
    }

    /// `!0 = type` or `$name = variable`.
    fn definition(&mut self, in_function: bool) -> Result<()> {
        let name = self.next();
        self.expect("=")?;
        if name.text.starts_with('!') {
            let ty = self.ty()?;
            return self.bind(name, ty.into());
        }
        let info = self.form_among(self.target.ir().variables, "variable")?;
        let form = (info.parse)(self)?;
        self.target.name = plain_name(name);
        let var = self.target.attempt(name.span, |b| {
            if let AnyForm::Variable(form) = form { Some(b.add_variable(form)) } else { None }
        })?;
        if self.target.program().variable(var).is_some_and(|form| form.is_local() != in_function) {
            let place = if in_function { "outside" } else { "inside" };
            return Err(Diagnostic::error(
                name.span,
                format!("this kind of variable belongs {place} a function"),
            ));
        }
        self.bind(name, var.into())
    }

    fn bindings(&mut self) -> Result<Vec<Binding<'a>>> {
        let mut bindings = Vec::new();
        while self.peek().text.starts_with(['%', '&']) {
            let name = self.next();
            bindings.push((name, self.eat_word(":").then(|| self.ty()).transpose()?));
        }
        Ok(bindings)
    }

    fn params(&mut self) -> Result<Vec<(Token<'a>, TypeId)>> {
        let untyped = |name: Token| Diagnostic::error(name.span, "a parameter needs a type");
        let bindings = self.group(Self::bindings)?.into_iter();
        bindings.map(|(name, ty)| Ok((name, ty.ok_or_else(|| untyped(name))?))).collect()
    }

    fn signature(&mut self) -> Result<Signature<'a>> {
        self.expect("function")?;
        if !self.peek().text.starts_with('@') {
            return Err(self.expected("a function's name"));
        }
        let name = self.next();
        let (values, places): (Vec<_>, Vec<_>) =
            self.params()?.into_iter().partition(|(name, _)| name.text.starts_with('%'));
        let (values, value_types): (Vec<_>, Vec<_>) = values.into_iter().unzip();
        let (places, place_types): (Vec<_>, Vec<_>) = places.into_iter().unzip();
        let mut results = Vec::new();
        if self.eat_word("->") {
            while !["entry", "{"].contains(&self.peek().text) {
                results.push(self.ty()?);
            }
        }
        self.target.span = name.span;
        let func =
            self.target.declare_function(plain_name(name), &value_types, &place_types, &results);
        self.bind(name, func.into())?;
        let (is_entry, body) = (self.eat_word("entry"), self.at);
        self.skip_body()?;
        Ok(Signature { func, values, places, is_entry, body })
    }

    fn skip_body(&mut self) -> Result<()> {
        self.expect("{")?;
        let mut depth = 1;
        while depth > 0 {
            match self.next().text {
                "{" => depth += 1,
                "}" => depth -= 1,
                "" => return Err(self.expected("`}`")),
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn labelled_block(&mut self, label: &str) -> Result<Block> {
        if self.eat_flag(label) {
            return self.block();
        }
        self.target.open(&[]);
        Ok(self.target.close(&[]))
    }

    pub(crate) fn block(&mut self) -> Result<Block> {
        let params = if self.peek().text == "(" { self.params()? } else { Vec::new() };
        let (names, types): (Vec<_>, Vec<_>) = params.into_iter().unzip();
        for (name, value) in names.into_iter().zip(self.target.open(&types)) {
            self.bind(name, value.into())?;
        }
        self.body()
    }

    /// The code of the open block, in braces.
    fn body(&mut self) -> Result<Block> {
        self.enclosed("{", "}", |parser| {
            let mut results = Vec::new();
            while parser.peek().text != "}" {
                if parser.target.has_diverged() {
                    return Err(parser.expected("`}` after a jump"));
                } else if parser.eat_word("yield") {
                    while parser.peek().text != "}" {
                        results.push(parser.value()?);
                    }
                } else if parser.peek().text.starts_with('$') {
                    parser.definition(true)?;
                } else {
                    parser.inst()?;
                }
            }
            Ok(parser.target.close(&results))
        })
    }

    fn inst(&mut self) -> Result<()> {
        let bindings = self.bindings()?;
        if !bindings.is_empty() {
            self.expect("=")?;
        }
        let is_relaxed = self.eat_word("relaxed");
        let span = self.peek().span;
        let info = self.form_among(self.target.ir().ops, "form")?;
        let form = (info.parse)(self)?;
        let inst = self.target.attempt(span, |b| {
            let AnyForm::Op(form) = form else { return None };
            let node = form.copy_to(&mut b.module.shape.ops);
            b.add_op(node, info.makes_place)
        })?;
        if is_relaxed {
            self.target.relax(inst);
        }
        let results = self.target.program().results(inst);
        if results.len() != bindings.len() {
            let message = format!(
                "`{}` has {} results, and {} are named",
                info.name,
                results.len(),
                bindings.len()
            );
            return Err(Diagnostic::error(span, message));
        }
        for ((name, stated), def) in bindings.into_iter().zip(results) {
            let ty = self.target.program().type_of(def.value());
            if stated.is_some_and(|stated| stated != ty) {
                let ty = super::print_type(self.target.program(), ty);
                return Err(Diagnostic::error(
                    name.span,
                    format!("`{:.40}` has the type {ty}", name.text),
                ));
            }
            if name.text.starts_with('&') != info.makes_place {
                return Err(Diagnostic::error(
                    name.span,
                    "a place's name starts with `&`, and a value's with `%`",
                ));
            }
            self.bind(
                name,
                if info.makes_place { def.place().into() } else { def.value().into() },
            )?;
        }
        Ok(())
    }
}
