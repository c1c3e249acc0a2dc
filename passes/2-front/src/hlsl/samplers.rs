//! Direct3D 9's sampling, as in `tex2D(s, uv)`, where a sampler brings its own texture.
//!
//! Any sampler may reach such a call through variables and parameters. So in a file that names
//! these functions, a sampler is a struct: the plain sampler, and a *companion* for each shape of
//! texture that the file samples. A companion is a combined image and sampler at the same binding.
//! Those that nothing uses are left out of the reflection.

use crate::internal::*;

/// How the names of the functions begin, with the lanes of a coordinate. A 1D texture is one row.
const STEMS: [(&str, Dimension, u8); 4] = [
    ("tex1D", Dimension::D2, 1),
    ("tex2D", Dimension::D2, 2),
    ("tex3D", Dimension::D3, 3),
    ("texCUBE", Dimension::Cube, 3),
];
const ENDINGS: [&str; 5] = ["", "proj", "bias", "lod", "grad"];

fn parse(name: &str) -> Option<(Dimension, u8, &str)> {
    let found = STEMS
        .iter()
        .find_map(|&(stem, dimension, lanes)| Some((dimension, lanes, name.strip_prefix(stem)?)));
    found.filter(|(.., ending)| ENDINGS.contains(ending))
}

pub fn is_function(name: &str) -> bool {
    parse(name).is_some()
}

/// The shapes of texture that a file may sample in this way.
pub fn companion_shapes(unit: &ast::Unit) -> Vec<Dimension> {
    let is_named = |stem: &str| {
        ENDINGS.iter().any(|ending| unit.symbols.get(&format!("{stem}{ending}")).is_some())
    };
    let mut shapes: Vec<_> = STEMS.iter().filter(|row| is_named(row.0)).map(|row| row.1).collect();
    shapes.dedup();
    shapes
}

impl Checker<'_> {
    pub fn has_companions(&self, ty: Type) -> bool {
        matches!(ty, Type::Sampler { compares: false, .. }) && !self.hlsl.companions.is_empty()
    }

    /// The IR's types of a plain sampler and its companions.
    fn companion_types(&mut self) -> Vec<TypeId> {
        let mut types = vec![self.b.emit(Sampler)];
        for dimension in self.hlsl.companions.clone() {
            let image = Image {
                scalar: F32,
                dimension,
                arrayed: false,
                multisampled: false,
                depth: false,
                storage: None,
            };
            types.push(self.lower(Type::Combined(image)));
        }
        types
    }

    /// The IR's type for a sampler that [has companions](Self::has_companions).
    pub fn lower_companions(&mut self) -> TypeId {
        let field = |(at, ty)| StructField { name: format!("part{at}").into(), ty };
        let fields = self.companion_types().into_iter().enumerate().map(field).collect();
        self.b.emit(Struct { name: "sampler".into(), fields })
    }

    /// Declares the companions of a resource, if it has any, and gives the value of it all.
    pub(super) fn with_companions(&mut self, label: &str, object: Term, claim: Claim) -> Term {
        let (Held::Place(place, _), true) = (object.held, self.has_companions(object.ty)) else {
            return object;
        };
        let sampler = place.as_var().and_then(|variable| self.b.variable_as::<Resource>(variable));
        let binding = sampler.map(|sampler| sampler.binding).unwrap_or_default();
        let mut fields = Values::from_elem(self.b.load(place), 1);
        for ty in self.companion_types().into_iter().skip(1) {
            let qualifiers = vec![Qualifier::Claim(Claim { role: Role::Companion, ..claim })];
            let companion =
                self.b.declare(label, Resource { binding, ty, qualifiers, attachment: None });
            fields.push(self.b.load(companion));
        }
        let ty = self.lower(object.ty);
        Term::value(object.ty, self.b.emit(MakeStruct { ty, fields }), object.span)
    }

    /// The next argument as a sampler: the plain one, or its companion of some shape.
    pub(super) fn sampler_argument(
        &mut self,
        site: &mut Site,
        compares: bool,
        shape: Option<Dimension>,
    ) -> Checked<Value> {
        if let Some(unset) =
            site.peek().filter(|&term| self.is_unset(term) && !self.hlsl.known.is_dead)
        {
            return fail!(self, unset.span, "this sampler is used before it is set");
        }
        let ty = Type::Sampler { compares, shape };
        let value = self.argument(site, ty)?;
        let companion = self.hlsl.companions.iter().position(|&known| Some(known) == shape);
        let field = companion.map_or(0, |at| at as u32 + 1);
        Ok(if self.has_companions(ty) { self.b.emit(ExtractField { value, field }) } else { value })
    }
}

/// A call of one of the functions.
pub fn sample(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (dimension, lanes, ending) = parse(site.name).ok_or(Reported)?;
    let texture = c.sampler_argument(site, false, Some(dimension))?;
    let has_w = matches!(ending, "proj" | "bias" | "lod");
    let given = c.argument(site, Type::vector(F32, if has_w { 4 } else { lanes }))?;
    let (mut coordinate, w) = (c.first_lanes(given, lanes), has_w.then(|| c.b.extract(given, 3)));
    if let (Some(w), "proj") = (w, ending) {
        let divisor = c.b.splat(w, lanes);
        coordinate = c.b.math(Op::Div, &[coordinate, divisor]);
    }
    let in_row = |c: &mut Checker, value, y: f32| {
        let y = (lanes == 1).then(|| c.b.constant(y));
        y.map_or(value, |y| c.b.vector(&[value, y]))
    };
    let mut sample = Sample::new(texture, in_row(c, coordinate, 0.5));
    (sample.bias, sample.lod) = (w.filter(|_| ending == "bias"), w.filter(|_| ending == "lod"));
    if ending == "grad" || (ending.is_empty() && site.remaining() > 0) {
        for gradient in [&mut sample.dx, &mut sample.dy] {
            let given = c.argument(site, Type::vector(F32, lanes))?;
            *gradient = Some(in_row(c, given, 0.0));
        }
    }
    let ty = Type::vector(F32, 4);
    if sample.is_implicit() && !c.is_in_stage(&[Stage::Fragment], site.name, site.span)? {
        return Ok(c.undefined(ty, site.span));
    }
    Ok(Term::value(ty, c.b.emit(sample), site.span))
}
