//! Prints a program as GLSL or as HLSL, with the same meaning.
//!
//! A GLSL `matCxR` is an HLSL `floatCxR`, so `m[i]` is the same vector in both. GLSL calls it a
//! column and HLSL a row, which swaps the operands of products and the names of the two orders.

mod expressions;
mod glsl;
mod helpers;
mod hlsl;
mod statements;

use crate::tree::*;
use crate::types::{Scalar::*, *};

struct Printer<'a> {
    program: &'a Program,
    types: &'a Types,
    usage: &'a Usage,
    hlsl: bool,
    /// The structs and named arrays that are declared, and their declarations.
    declared: Vec<Ty>,
    declarations: String,
    /// Each helper function's operation, result and parameters, and their definitions.
    defined: Vec<(Op, Ty, Vec<Ty>)>,
    helpers: String,
    functions: String,
    indent: usize,
    temporaries: usize,
}

pub fn glsl(program: &Program, usage: &Usage) -> String {
    Printer::new(program, usage, false).glsl()
}

pub fn hlsl(program: &Program, usage: &Usage) -> String {
    Printer::new(program, usage, true).hlsl()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, usage: &'a Usage, hlsl: bool) -> Self {
        let (declared, declarations, defined, helpers, functions) = Default::default();
        let (types, indent, temporaries) = (&program.types, 0, 0);
        Self {
            program,
            types,
            usage,
            hlsl,
            declared,
            declarations,
            defined,
            helpers,
            functions,
            indent,
            temporaries,
        }
    }

    fn used(&self, test: impl Fn(Home) -> bool) -> Vec<(usize, &'a Variable)> {
        self.program.used(self.usage, test)
    }

    fn name(&self, id: usize) -> String {
        let prefix = match self.program.variables[id].home {
            Home::Local => "v",
            Home::Counter => "i",
            Home::Private => "g",
            Home::Shared => "s",
            Home::Uniform => "u",
            Home::Storage | Home::RuntimeArray => "b",
            Home::Input(_) => "in",
            Home::Output(_) | Home::Patch => "out",
            Home::Id => "id",
        };
        format!("{prefix}{id}")
    }

    fn dimensions(&self, ty: Ty) -> String {
        let Ty::Array(id) = ty else { return String::new() };
        let (element, length) = self.types.arrays[id];
        format!("[{length}]{}", self.dimensions(element))
    }

    /// Declares a name of a type.
    fn typed(&mut self, ty: Ty, name: &str) -> String {
        format!("{} {name}{}", self.ty(self.types.innermost(ty)), self.dimensions(ty))
    }

    /// Declares a field or a member of a buffer. HLSL states a matrix's order here.
    fn member(&mut self, ty: Ty, name: &str, row_major: bool) -> String {
        let ordered = self.hlsl && self.types.innermost(ty).is_matrix();
        let order = if ordered && !row_major { "row_major " } else { "" };
        format!("{order}{}; ", self.typed(ty, name))
    }

    fn ty(&mut self, ty: Ty) -> String {
        let names = |scalar| match scalar {
            Bool => ("bool", "b"),
            Int => ("int", "i"),
            Uint => ("uint", "u"),
            Float => ("float", ""),
        };
        match ty {
            Ty::Void => "void".into(),
            Ty::Vector(scalar, 1) => names(scalar).0.into(),
            Ty::Vector(scalar, lanes) if self.hlsl => format!("{}{lanes}", names(scalar).0),
            Ty::Vector(scalar, lanes) => format!("{}vec{lanes}", names(scalar).1),
            Ty::Matrix(columns, rows) if self.hlsl => format!("float{columns}x{rows}"),
            Ty::Matrix(columns, rows) if columns == rows => format!("mat{columns}"),
            Ty::Matrix(columns, rows) => format!("mat{columns}x{rows}"),
            Ty::Array(_) if !self.hlsl => self.ty(self.types.innermost(ty)) + &self.dimensions(ty),
            Ty::Array(id) => self.named(ty, format!("A{id}"), |this, name| {
                format!("typedef {};\n", this.typed(ty, name))
            }),
            Ty::Struct(id) => self.named(ty, format!("S{id}"), |this, name| {
                let fields = ('a'..)
                    .zip(this.types.parts(ty))
                    .map(|(field, ty)| this.member(ty, &field.to_string(), this.types.row_major));
                format!("struct {name} {{ {}}};\n", fields.collect::<String>())
            }),
        }
    }

    /// Declares a type at its first use.
    fn named(
        &mut self,
        ty: Ty,
        name: String,
        declare: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        if !self.declared.contains(&ty) {
            let declaration = declare(self, &name);
            self.declared.push(ty);
            self.declarations += &declaration;
        }
        name
    }

    fn private_and_shared(&mut self) -> String {
        let (private, shared) =
            if self.hlsl { ("static ", "groupshared ") } else { ("", "shared ") };
        let mut text = String::new();
        for (id, variable) in self.used(|home| matches!(home, Home::Private | Home::Shared)) {
            let declared = self.typed(variable.ty, &self.name(id));
            text += &match &variable.initial {
                Some(value) => format!("{private}{declared} = {};\n", self.initialiser(value)),
                None => format!("{shared}{declared};\n"),
            };
        }
        text
    }

    /// Prints the functions in use, with a given head for the entry point.
    fn functions(&mut self, entry_point: &str) {
        for (id, function) in self.program.functions.iter().enumerate() {
            if id + 1 == self.program.functions.len() {
                self.braced(entry_point, &function.body);
            } else if self.usage.functions[id] {
                let parameters = list(function.parameters.iter().map(|&(passing, id)| {
                    let passing = match passing {
                        Passing::In => "",
                        Passing::Out => "out ",
                        Passing::InOut => "inout ",
                    };
                    format!(
                        "{passing}{}",
                        self.typed(self.program.variables[id].ty, &self.name(id))
                    )
                }));
                let head = format!("{} f{id}({parameters})", self.ty(function.result));
                self.braced(&head, &function.body);
            }
        }
    }
}
