//! A program in one IR, which is known either to rustc or only at run time.

use crate::shape::Shape;
use crate::text::{Parser, Printer};
use crate::{Diagnostic, Field, Ir, IrInfo, Program, Result, Span};
use std::any::Any;
use std::ops::Deref;

/// A program in the IR `I`. It dereferences to [`dyn Program`](Program), where the queries are.
pub struct Module<I: Ir> {
    /// What the language says about the whole program.
    pub header: I::Header,
    /// That of `I`, unless `I` only stands for it.
    ir: &'static IrInfo,
    shape: Shape,
}

/// A program whose IR is a value.
#[doc(hidden)]
pub struct AnyModule {
    pub(crate) ir: &'static IrInfo,
    pub(crate) header: Box<dyn AnyHeader>,
    pub(crate) shape: Shape,
}

/// The header of any IR.
#[doc(hidden)]
pub trait AnyHeader: Any + Send + Sync {
    fn boxed(&self) -> Box<dyn AnyHeader>;
    fn print_header(&self, printer: &mut Printer<'_>);
    fn parse_another(&self, parser: &mut Parser<'_>) -> Result<Box<dyn AnyHeader>>;
}

impl<H: Field + Clone + Send + Sync + 'static> AnyHeader for H {
    fn boxed(&self) -> Box<dyn AnyHeader> {
        Box::new(self.clone())
    }
    fn print_header(&self, printer: &mut Printer<'_>) {
        self.print(printer);
    }
    fn parse_another(&self, parser: &mut Parser<'_>) -> Result<Box<dyn AnyHeader>> {
        Ok(Box::new(H::parse(parser)?))
    }
}

#[cold]
pub(crate) fn wrong_ir(expected: &str, found: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("expected the IR `{expected}`, found `{found}`"))
}

impl AnyModule {
    /// The same program in `ir`, if that has its header and admits it.
    pub(crate) fn relabelled(self, ir: &'static IrInfo) -> Result<Self> {
        let is_alike = || {
            (&*(ir.default_header)() as &dyn Any).type_id() == (&*self.header as &dyn Any).type_id()
        };
        if self.ir == ir {
            return Ok(self);
        } else if !ir.has_all(&self.shape.forms()) || !is_alike() {
            return Err(wrong_ir(ir.name, self.ir.name));
        }
        match crate::check::exclusion(&self, ir, self.ir) {
            Some((span, name)) => {
                Err(Diagnostic::error(span, format!("the IR `{}` has no `{name}`", ir.name)))
            }
            None => Ok(Self { ir, ..self }),
        }
    }

    fn from_parts<H: AnyHeader>(ir: &'static IrInfo, header: H, shape: Shape) -> Self {
        Self { ir, header: Box::new(header), shape }
    }
}

impl<I: Ir> Module<I> {
    /// The same program in this IR, which takes no copy. It is an error if it has what `I` excludes.
    pub fn adopt(program: Box<dyn Program>) -> Result<Self> {
        Self::from_any(program.into_any())
    }

    #[inline]
    pub(crate) fn from_any(any: AnyModule) -> Result<Self> {
        Self::around(any.relabelled(I::INFO)?)
    }

    /// A program that stays in the IR where it is.
    pub(crate) fn around(AnyModule { ir, header, shape }: AnyModule) -> Result<Self> {
        let header = (header as Box<dyn Any>).downcast().map_err(|_| wrong_ir(I::NAME, ir.name))?;
        Ok(Self { header: *header, ir, shape })
    }

    #[inline]
    pub(crate) fn erased(self) -> AnyModule {
        AnyModule::from_parts(self.ir, self.header, self.shape)
    }
}

impl<I: Ir> Program for Module<I> {
    fn ir(&self) -> &'static IrInfo {
        self.ir
    }
    fn shape(&self) -> &Shape {
        &self.shape
    }
    fn shape_mut(&mut self) -> &mut Shape {
        &mut self.shape
    }
    fn any_header(&self) -> &dyn AnyHeader {
        &self.header
    }
    fn into_any(self: Box<Self>) -> AnyModule {
        self.erased()
    }
}

impl Program for AnyModule {
    fn ir(&self) -> &'static IrInfo {
        self.ir
    }
    #[inline]
    fn shape(&self) -> &Shape {
        &self.shape
    }
    fn shape_mut(&mut self) -> &mut Shape {
        &mut self.shape
    }
    fn any_header(&self) -> &dyn AnyHeader {
        &*self.header
    }
    fn into_any(self: Box<Self>) -> AnyModule {
        *self
    }
}

impl<I: Ir> Clone for Module<I> {
    fn clone(&self) -> Self {
        Self { header: self.header.clone(), ir: self.ir, shape: self.shape.clone() }
    }
}

impl<I: Ir> Deref for Module<I> {
    type Target = dyn Program;

    fn deref(&self) -> &Self::Target {
        self
    }
}

impl<I: Ir> std::fmt::Display for Module<I> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::text::print(self))
    }
}

impl<I: Ir> std::fmt::Debug for Module<I> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
