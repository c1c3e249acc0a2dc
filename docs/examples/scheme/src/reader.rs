//! From source text to the first IR.

use crate::forms::*;
use crate::{Object, Scheme};
use nanopass::{Block, Builder, Diagnostic, Func, Module, Result, Span, Value, Values};
use std::collections::HashMap;

const DEEPEST: usize = 100;

/// An S-expression, and where it starts.
struct Expression<'a>(Span, Shape<'a>);

enum Shape<'a> {
    Atom(&'a str),
    List(Vec<Expression<'a>>),
}

impl<'a> Expression<'a> {
    fn error(&self, message: &str) -> Diagnostic {
        Diagnostic::error(self.0, message)
    }

    fn atom(&self) -> Result<&'a str> {
        if let Shape::Atom(name) = self.1 { Ok(name) } else { Err(self.error("expected a name")) }
    }

    /// A list that starts with a name.
    fn headed(&self) -> Result<(&'a str, &[Self])> {
        match self.list()? {
            [head, rest @ ..] => Ok((head.atom()?, rest)),
            [] => Err(self.error("the list is empty")),
        }
    }

    fn list(&self) -> Result<&[Self]> {
        if let Shape::List(items) = &self.1 {
            Ok(items)
        } else {
            Err(self.error("expected a list"))
        }
    }
}

fn parse(text: &str) -> Result<Vec<Expression<'_>>> {
    let (mut items, mut open, mut rest) = (Vec::new(), Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let span = Span((text.len() - rest.len() + 1) as u32);
        let end = rest.find(|letter: char| "()".contains(letter) || letter.is_whitespace());
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()).max(1));
        match token {
            "(" if open.len() == DEEPEST => {
                return Err(Diagnostic::error(
                    span,
                    format!("lists nest past the limit of {DEEPEST}"),
                ));
            }
            "(" => open.push((span, std::mem::take(&mut items))),
            ")" => {
                let (start, outer) =
                    open.pop().ok_or(Diagnostic::error(span, "no list is open"))?;
                let list = std::mem::replace(&mut items, outer);
                items.push(Expression(start, Shape::List(list)));
            }
            atom => items.push(Expression(span, Shape::Atom(atom))),
        }
        rest = after.trim_start();
    }
    open.pop().map_or(Ok(items), |(span, _)| Err(Diagnostic::error(span, "the list never ends")))
}

/// Reads definitions of functions, and then one expression. Byte `n` of the text has span `n + 1`.
pub fn read(text: &str) -> Result<Module<Scheme>> {
    let items = parse(text)?;
    let (last, definitions) =
        items.split_last().ok_or(Diagnostic::error(Span(1), "no expression"))?;
    let mut reader = Reader { b: Builder::new(()), functions: HashMap::new(), scope: Vec::new() };
    let any = reader.b.emit(Any);
    let main = reader.b.declare_function("main", &[], &[], &[any]);
    let mut bodies = vec![(main, &[][..], last)];
    for definition in definitions {
        let ("define", [signature, body]) = definition.headed()? else {
            return Err(definition.error("expected `(define (name parameter ...) body)`"));
        };
        let (name, params) = signature.headed()?;
        let func = reader.b.declare_function(name, &vec![any; params.len()], &[], &[any]);
        reader.functions.insert(name, (func, params.len()));
        bodies.push((func, params, body));
    }
    for (func, params, body) in bodies {
        let named = params.iter().zip(reader.b.define(func));
        reader.scope =
            named.map(|(name, value)| Ok((name.atom()?, value))).collect::<Result<_>>()?;
        let result = reader.value(body)?;
        reader.b.close(&[result]);
    }
    reader.b.finish(main)
}

struct Reader<'a> {
    b: Builder<Scheme>,
    functions: HashMap<&'a str, (Func, usize)>,
    scope: Vec<(&'a str, Value)>,
}

impl<'a> Reader<'a> {
    fn block(&mut self, body: &Expression<'a>) -> Result<Block> {
        self.b.open(&[]);
        let result = self.value(body)?;
        Ok(self.b.close(&[result]))
    }

    fn values(&mut self, all: &[Expression<'a>]) -> Result<Values> {
        all.iter().map(|one| self.value(one)).collect()
    }

    fn value(&mut self, expression: &Expression<'a>) -> Result<Value> {
        self.b.span = expression.0;
        let Shape::Atom(atom) = expression.1 else { return self.compound(expression) };
        let variable = self.scope.iter().rfind(|(name, _)| *name == atom);
        match (atom, atom.parse()) {
            ("#t" | "#f", _) => Ok(self.b.emit(Quote(Object::truth(atom == "#t")))),
            (_, Ok(number)) => Ok(self.b.emit(Quote(Object::Integer(number)))),
            _ => Ok(variable.ok_or_else(|| expression.error("there is no such variable"))?.1),
        }
    }

    fn compound(&mut self, whole: &Expression<'a>) -> Result<Value> {
        macro_rules! emit {
            ($form:expr) => {{
                let form = $form;
                self.b.span = whole.0;
                Ok(self.b.emit(form))
            }};
        }
        match whole.headed()? {
            ("let", [bindings, body]) => self.bind(bindings.list()?, body),
            ("not", [test]) => emit!(Not(self.value(test)?)),
            ("if", [test, a, b]) => emit!(If(self.value(test)?, self.block(a)?, self.block(b)?)),
            ("when", [test, body]) => emit!(When(self.value(test)?, self.block(body)?)),
            (word @ ("and" | "or"), operands) => emit!(Connect(
                if word == "and" { Connective::And } else { Connective::Or },
                operands.iter().map(|operand| self.block(operand)).collect::<Result<_>>()?,
            )),
            ("+", all) => emit!(Fold(Primitive::Add, self.integer(0), self.values(all)?)),
            ("*", all) => emit!(Fold(Primitive::Multiply, self.integer(1), self.values(all)?)),
            ("-", only @ [_]) => {
                emit!(Fold(Primitive::Subtract, self.integer(0), self.values(only)?))
            }
            ("-", [a, rest @ ..]) => {
                emit!(Fold(Primitive::Subtract, self.value(a)?, self.values(rest)?))
            }
            ("<", [a, b @ ..]) if b.len() == 1 => {
                emit!(Fold(Primitive::Less, self.value(a)?, self.values(b)?))
            }
            ("=", [a, b @ ..]) if b.len() == 1 => {
                emit!(Fold(Primitive::Equal, self.value(a)?, self.values(b)?))
            }
            (name, all) => match self.functions.get(name) {
                Some(&(func, count)) if count == all.len() => emit!(Apply(func, self.values(all)?)),
                _ => Err(whole.error(&format!("there is no `{name}` of {} operands", all.len()))),
            },
        }
    }

    fn integer(&mut self, number: i32) -> Value {
        self.b.emit(Quote(Object::Integer(number)))
    }

    fn bind(&mut self, bindings: &[Expression<'a>], body: &Expression<'a>) -> Result<Value> {
        let bound = bindings.iter().map(|binding| match binding.headed()? {
            (name, [value]) => Ok((name, self.value(value)?)),
            _ => Err(binding.error("expected `(name value)`")),
        });
        let (bound, outer) = (bound.collect::<Result<Vec<_>>>()?, self.scope.len());
        self.scope.extend(bound);
        let result = self.value(body);
        self.scope.truncate(outer);
        result
    }
}
