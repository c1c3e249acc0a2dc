//! What the fields of a form can be.

use crate::text::{Parser, Printer};
use crate::{Block, Func, Id, IdMut, Place, Result, TypeId, Value, Var};
use std::borrow::Cow;
use std::sync::Arc;

/// A list that holds a few ids without allocating.
pub type List<T> = smallvec::SmallVec<[T; 4]>;
/// Any number of values.
pub type Values = List<Value>;
/// The name of a variable, function or field.
pub type Name = Arc<str>;

/// Quicker than `collect` for the usual none or one.
#[inline]
pub(crate) fn list<T>(items: impl Iterator<Item = T>) -> List<T> {
    let mut list = List::new();
    items.for_each(|item| list.push(item));
    list
}

/// Something that a form can hold. Derive it for your own structs and enums.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a form",
    note = "add `#[derive(Field)]` to it"
)]
pub trait Field: Sized {
    /// Whether a nested block can be inside.
    const HOLDS_BLOCKS: bool = false;

    /// Calls `visitor` with each id inside.
    fn visit(&self, _visitor: &mut dyn FnMut(Id)) {}
    /// Lets `visitor` replace each id inside.
    fn visit_mut(&mut self, _visitor: &mut dyn FnMut(IdMut<'_>)) {}
    /// Prints it.
    fn print(&self, printer: &mut Printer<'_>);
    /// Parses what [`print`](Self::print) writes.
    fn parse(parser: &mut Parser<'_>) -> Result<Self>;

    /// Prints it as the field `name` of a form.
    fn print_field(&self, name: &str, named: bool, printer: &mut Printer<'_>) {
        printer.field(named.then_some(name));
        self.print(printer);
    }

    /// Parses what [`print_field`](Self::print_field) writes.
    fn parse_field(name: &str, named: bool, parser: &mut Parser<'_>) -> Result<Self> {
        if named && !parser.eat_label(name)? {
            return Err(parser.expected(&format!("`{name}=`")));
        }
        Self::parse(parser)
    }
}

/// A field that is one word, and so can be a form's mnemonic.
pub trait Keyword: Sized {
    /// The word.
    fn keyword(&self) -> Cow<'static, str>;
    /// What a word means, if anything.
    fn from_keyword(word: &str) -> Option<Self>;
}

macro_rules! id_fields {
    ($($id:ident $method:ident,)*) => {$(
        impl Field for $id {
            #[inline]
            fn visit(&self, visitor: &mut dyn FnMut(Id)) {
                visitor((*self).into());
            }
            #[inline]
            fn visit_mut(&mut self, visitor: &mut dyn FnMut(IdMut<'_>)) {
                visitor(self.into());
            }
            fn print(&self, printer: &mut Printer<'_>) {
                printer.$method(*self);
            }
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                parser.$method()
            }
        }
    )*};
}
id_fields!(Value value, Place place, Var var, TypeId ty, Func func,);

/// A block is written after its field's name, and left out if it is empty.
impl Field for Block {
    const HOLDS_BLOCKS: bool = true;

    fn visit(&self, visitor: &mut dyn FnMut(Id)) {
        visitor((*self).into());
    }
    fn visit_mut(&mut self, visitor: &mut dyn FnMut(IdMut<'_>)) {
        visitor(self.into());
    }
    fn print(&self, printer: &mut Printer<'_>) {
        printer.block(*self);
    }
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.block()
    }
    fn print_field(&self, name: &str, _: bool, printer: &mut Printer<'_>) {
        printer.labelled_block(name, *self);
    }
    fn parse_field(name: &str, _: bool, parser: &mut Parser<'_>) -> Result<Self> {
        parser.labelled_block(name)
    }
}

macro_rules! number_fields {
    ($($number:ty)*) => {$(
        impl Field for $number {
            fn print(&self, printer: &mut Printer<'_>) {
                printer.write(self);
            }
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                parser.word_as("a whole number", |word| word.parse().ok())
            }
        }
    )*};
}
number_fields!(u8 u32 i32 u64 i64);

/// A flag is written as its field's name, or not at all.
impl Field for bool {
    fn print(&self, printer: &mut Printer<'_>) {
        printer.write(self);
    }
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.word_as("`true` or `false`", |word| word.parse().ok())
    }
    fn print_field(&self, name: &str, _: bool, printer: &mut Printer<'_>) {
        if *self {
            printer.field(None);
            printer.write(name);
        }
    }
    fn parse_field(name: &str, _: bool, parser: &mut Parser<'_>) -> Result<Self> {
        Ok(parser.eat_flag(name))
    }
}

impl Field for Name {
    fn print(&self, printer: &mut Printer<'_>) {
        printer.string(self);
    }
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.string()
    }
}

/// The header of a language that has none.
impl Field for () {
    fn print(&self, _: &mut Printer<'_>) {}
    fn parse(_: &mut Parser<'_>) -> Result<Self> {
        Ok(())
    }
}

impl<T: Field> Field for Option<T> {
    const HOLDS_BLOCKS: bool = T::HOLDS_BLOCKS;

    fn visit(&self, visitor: &mut dyn FnMut(Id)) {
        self.iter().for_each(|inner| inner.visit(visitor));
    }
    fn visit_mut(&mut self, visitor: &mut dyn FnMut(IdMut<'_>)) {
        self.iter_mut().for_each(|inner| inner.visit_mut(visitor));
    }
    fn print(&self, printer: &mut Printer<'_>) {
        match self {
            Some(inner) => inner.print(printer),
            None => printer.write("_"),
        }
    }
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        (!parser.eat_word("_")).then(|| T::parse(parser)).transpose()
    }
    fn print_field(&self, name: &str, _: bool, printer: &mut Printer<'_>) {
        if let Some(inner) = self {
            printer.field(Some(name));
            inner.print(printer);
        }
    }
    fn parse_field(name: &str, _: bool, parser: &mut Parser<'_>) -> Result<Self> {
        parser.eat_label(name)?.then(|| T::parse(parser)).transpose()
    }
}

/// A list is written in brackets. A named one is left out if it is empty.
macro_rules! list_fields {
    ($($list:ty,)*) => {$(
        impl<T: Field> Field for $list {
            const HOLDS_BLOCKS: bool = T::HOLDS_BLOCKS;

            fn visit(&self, visitor: &mut dyn FnMut(Id)) {
                self.iter().for_each(|item| item.visit(visitor));
            }
            fn visit_mut(&mut self, visitor: &mut dyn FnMut(IdMut<'_>)) {
                self.iter_mut().for_each(|item| item.visit_mut(visitor));
            }
            fn print(&self, printer: &mut Printer<'_>) {
                printer.list(self);
            }
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                Ok(parser.list()?.into())
            }
            fn print_field(&self, name: &str, named: bool, printer: &mut Printer<'_>) {
                if !(named && self.is_empty()) {
                    printer.field(named.then_some(name));
                    self.print(printer);
                }
            }
            fn parse_field(name: &str, named: bool, parser: &mut Parser<'_>) -> Result<Self> {
                if named && !parser.eat_label(name)? {
                    return Ok(Self::default());
                }
                Self::parse(parser)
            }
        }
    )*};
}
list_fields!(List<T>, Vec<T>, Box<[T]>,);

/// Shared, so that copying a form does not copy a large field.
impl<T: Field + Clone> Field for Arc<T> {
    const HOLDS_BLOCKS: bool = T::HOLDS_BLOCKS;

    fn visit(&self, visitor: &mut dyn FnMut(Id)) {
        T::visit(self, visitor);
    }
    fn visit_mut(&mut self, visitor: &mut dyn FnMut(IdMut<'_>)) {
        let mut holds_ids = false;
        T::visit(self, &mut |_| holds_ids = true);
        if holds_ids {
            Arc::make_mut(self).visit_mut(visitor);
        }
    }
    fn print(&self, printer: &mut Printer<'_>) {
        T::print(self, printer);
    }
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        T::parse(parser).map(Arc::new)
    }
}
