//! Precision. It changes no result, but in GLSL ES every declaration must have one.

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

    /// In GLSL ES, gives a declaration that names no precision the default for its type.
    pub fn inherit_precision(
        &mut self,
        ty: Type,
        qualifiers: &mut Qualifiers,
        span: Span,
    ) -> Checked {
        if !self.is_es() || qualifiers.precision().is_some() {
            return Ok(());
        }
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
            _ => return Ok(()),
        };
        let declared =
            self.precisions().iter().rfind(|default| default.0 == kind).map(|default| default.1);
        let Some(word) = declared.or(predeclared) else {
            let name = self.show(kind);
            return fail!(
                self,
                span,
                "`{name}` needs a precision here, or a default such as `precision mediump {name};`"
            );
        };
        qualifiers.set(word, 0, span, None);
        Ok(())
    }
}
