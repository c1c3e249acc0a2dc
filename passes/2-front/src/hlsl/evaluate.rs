//! `EvaluateAttributeCentroid` and its kin.
//!
//! Their argument is part of a parameter, which is a copy of the inputs, and those are declared
//! last. So a call goes to a function that is defined last too, and that interpolates the whole
//! parameter again. The argument is read, and the parameter gets its old value back.

use super::wires::Connection;
use crate::internal::*;

const NAMES: [&str; 3] =
    ["EvaluateAttributeCentroid", "EvaluateAttributeAtSample", "EvaluateAttributeSnapped"];

/// A function, and the position of one of its parameters.
type Source = (usize, usize);

#[derive(Default)]
pub struct Evaluations {
    /// The functions still to be defined, each with a position of the kind that it takes.
    pending: Vec<(Func, Source, Position, Span)>,
    pub connections: FxHashMap<Source, Connection>,
}

pub fn is_function(name: &str) -> bool {
    NAMES.contains(&name)
}

/// Whether a file may call one of the intrinsics.
pub fn is_named(unit: &ast::Unit) -> bool {
    NAMES.iter().any(|name| unit.symbols.get(name).is_some())
}

/// An offset in sixteenths of a pixel, of which only the low four bits count.
fn snapped(b: &mut Writer, sixteenths: Value) -> Value {
    let high = b.math_with(Op::Shl, sixteenths, 28);
    let (offset, scale) = (b.convert(F32, high), b.constants(0.5f32.powi(32), 2));
    b.math(Op::Mul, &[offset, scale])
}

pub fn call(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (input, span) = (c.next_argument(site)?, site.span);
    if input.ty.number().is_none_or(|number| number.scalar != F32) {
        return c.inapplicable(site, input);
    }
    let (position, operand) = match site.name {
        "EvaluateAttributeAtSample" => {
            c.argument(site, I32).map(|at| (Position::Sample(at), Some(at)))?
        }
        "EvaluateAttributeSnapped" => {
            let sixteenths = c.argument(site, Type::vector(I32, 2))?;
            let offset = snapped(&mut c.b, sixteenths);
            (Position::Offset(offset), Some(offset))
        }
        _ => (Position::Centroid, None),
    };
    if !c.is_in_stage(&[Stage::Fragment], site.name, span)? {
        return c.settled(input);
    }
    let Some((source, parameter)) = c.entry_parameter_of(input) else {
        c.defer(
            input.span,
            format!("`{}` is only supported on an input parameter of the entry point", site.name),
        );
        return c.settled(input);
    };
    let (old, arguments) = (c.b.load(parameter), Values::from_iter(operand));
    let types: Vec<_> = arguments.iter().map(|&value| c.b.type_of(value)).collect();
    let ty = c.b.type_of(old);
    let function = c.b.declare_function(site.name, &types, &[ty], &[]);
    c.hlsl.evaluations.pending.push((function, source, position, span));
    c.b.emit(Call { function, arguments, references: [parameter].into_iter().collect() });
    let value = c.read(input)?;
    c.b.store(parameter, old);
    Ok(Term::value(input.ty, value, span))
}

impl Checker<'_> {
    /// The parameter that a term is part of, if the function being checked is the entry point.
    fn entry_parameter_of(&self, term: Term) -> Option<(Source, Place)> {
        let (Held::Place(part, _), function) = (term.held, self.body.function?) else {
            return None;
        };
        let (syntax, root) = (self.functions[function].syntax, self.b.root(part)?);
        if self.unit[syntax.name] != self.options.entry {
            return None;
        }
        syntax.parameters.iter().enumerate().find_map(|(at, parameter)| {
            let &Entity::Term(Term { ty, held: Held::Place(whole, _), span }) =
                self.entity(self.names.meaning(parameter.name?.at)?)?
            else {
                return None;
            };
            let declared = &self.functions[function].parameters[at];
            let is_it =
                (ty, span) == (declared.ty, declared.span) && self.b.root(whole) == Some(root);
            is_it.then_some(((function, at), whole))
        })
    }

    pub fn define_evaluations(&mut self) {
        for (function, source, position, span) in std::mem::take(&mut self.hlsl.evaluations.pending)
        {
            self.b.span = span;
            let (operands, place) =
                (self.b.define(function), self.b.function(function).references[0]);
            let position = match position {
                Position::Centroid => Position::Centroid,
                Position::Sample(_) => Position::Sample(operands[0]),
                Position::Offset(_) => Position::Offset(operands[0]),
            };
            if let Some(from) = self.hlsl.evaluations.connections.get(&source).cloned() {
                let _ = self.receive_at(&from, position, place, span);
            }
            self.b.close(&[]);
        }
    }
}
