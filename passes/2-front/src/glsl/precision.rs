//! The precision of each declaration. In GLSL ES every one must have one.

use crate::internal::*;

impl Checker<'_> {
    /// `precision highp float;`
    pub fn default_precision(&mut self, written: &ast::QualifiedType) -> Checked {
        let (qualifiers, (ty, _)) =
            (self.qualifiers(&written.qualifiers, &[])?, self.written_type(&written.ty)?);
        let fits = ty.is_object() || matches!(ty.scalar(), Some(F32 | I32));
        require!(self, fits, written.ty.span, "`{}` has no default precision", self.show(ty));
        let word = qualifiers.find(|tag| if let Tag::Word(word) = tag { Some(word) } else { None });
        require!(
            self,
            ty != Type::Counter || word == Some(Word::HighP),
            written.ty.span,
            "an `atomic_uint` is always `highp`"
        );
        let precisions = self.precisions();
        // Repeats do not pile up.
        if precisions.iter().rfind(|default| default.0 == ty).map(|default| default.1) != word {
            precisions.extend(word.map(|word| (ty, word)));
        }
        Ok(())
    }

    /// Gives a declaration that names no precision the default for its type, and notes if it may have less than
    /// the full one. To OpenGL on the desktop, precisions mean nothing.
    pub fn inherit_precision(
        &mut self,
        ty: Type,
        qualifiers: &mut Qualifiers,
        span: Span,
    ) -> Checked {
        if qualifiers.precision().is_none() && (self.is_es() || !self.precisions().is_empty()) {
            self.default_of(ty, span)?
                .into_iter()
                .for_each(|word| qualifiers.set(word, 0, span, None));
        }
        let is_plain =
            self.types.innermost(ty).number().is_none_or(|number| number.scalar.bits() == 32);
        if (qualifiers.has(Word::MediumP) || qualifiers.has(Word::LowP))
            && is_plain
            && (self.is_es() || !self.options.glsl.opengl)
        {
            qualifiers.set(Tag::Relaxed, 0, span, None);
            self.glsl.precisions.is_in_use = true;
        }
        Ok(())
    }

    fn default_of(&mut self, ty: Type, span: Span) -> Checked<Option<Word>> {
        let is_fragment = self.stage == Stage::Fragment;
        let (kind, predeclared) = match self.types.innermost(ty) {
            Type::Number(Number { scalar: I32 | U32, .. }) => {
                (I32.into(), Some(if is_fragment { Word::MediumP } else { Word::HighP }))
            }
            Type::Number(Number { scalar: F32, .. }) => {
                (F32.into(), (!is_fragment).then_some(Word::HighP))
            }
            Type::Counter => (Type::Counter, Some(Word::HighP)),
            object @ (Type::Combined(_) | Type::Image(Image { storage: Some(_), .. }, _)) => (
                object,
                matches!(&*self.show(object), "sampler2D" | "samplerCube").then_some(Word::LowP),
            ),
            _ => return Ok(None),
        };
        let declared =
            self.precisions().iter().rfind(|default| default.0 == kind).map(|default| default.1);
        if !self.is_es() {
            return Ok(declared);
        }
        declared.or(predeclared).map(Some).ok_or_else(|| {
            let name = self.show(kind);
            self.error(span, format!("`{name}` needs a precision here, or a default such as `precision mediump {name};`"))
        })
    }
}
