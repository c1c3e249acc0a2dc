//! The IR's types for those of the source.

use crate::internal::*;
use nanopass::limits::TYPE_NODES;

impl Checker<'_> {
    /// The IR's type for a value of type `ty`, or for the place of a resource.
    pub fn lower(&mut self, ty: impl Into<Type>) -> TypeId {
        let ty = ty.into();
        if let Some(&lowered) = self.lowered.get(&ty) {
            return lowered;
        }
        let lowered = match ty {
            Type::Void => self.b.expected("a type with values"),
            Type::Number(Number {
                scalar,
                shape: Shape::Matrix(columns @ 2.., rows @ 2..),
                ..
            }) => self.b.emit(Matrix { scalar, columns, rows }),
            Type::Number(number) => self.b.emit(number.scalar.times(number.shape.count())),
            Type::Array(id) => {
                let (source, length) = self.types.arrays[id as usize].clone();
                let element = self.lower(source);
                match self.types.innermost(source) {
                    // See `element_of_objects`.
                    _ if self.is_hlsl()
                        && self.types.facts(ty).has_objects
                        && !self.is_passed_by_place(ty) =>
                    {
                        let field =
                            |at| StructField { name: format!("element{at}").into(), ty: element };
                        let fields = (0..length.count().unwrap_or(0).min(TYPE_NODES + 1))
                            .map(field)
                            .collect();
                        self.b.emit(Struct { name: "objects".into(), fields })
                    }
                    Type::Counter => {
                        let stride = Some(4 * self.b.words(element) as u32);
                        self.b.emit(Sequence { element, length, stride })
                    }
                    _ if source.is_object() => self.b.emit(Descriptors { element, length }),
                    object if object.is_object() => self.nested_descriptors(element, length),
                    _ => self.b.emit(Array { element, length }),
                }
            }
            Type::Struct(id) => {
                let of = self.types.structs[id as usize].clone();
                let field = |field: &Field| StructField {
                    name: self.unit[field.name].into(),
                    ty: self.lower(field.ty),
                };
                let fields = of.fields.iter().map(field).collect();
                self.b.emit(Struct { name: of.name.clone(), fields })
            }
            Type::Image(image, _) => self.b.emit(image),
            Type::Counter => self.b.emit(U32.times(1)),
            Type::Combined(image) | Type::Rectangle(image) => {
                let image = self.b.emit(image);
                self.b.emit(SampledImage { image })
            }
            Type::Sampler { .. } if self.has_companions(ty) => self.lower_companions(),
            Type::Sampler { .. } => self.b.emit(Sampler),
            Type::Stream(_, id) => self.lower(self.types.element(id)),
            // Its layout was checked when the type was named.
            Type::Buffer(class, id) => self
                .buffer_contents(class, id, Span::NONE)
                .unwrap_or_else(|_| self.b.expected("a buffer with a layout")),
        };
        self.lowered.insert(ty, lowered);
        lowered
    }

    /// The IR's type for a variable that is bound as a resource of type `ty`.
    pub fn lower_resource(&mut self, ty: Type) -> TypeId {
        match (ty, self.types.array(ty).filter(|_| self.is_hlsl())) {
            (_, Some((inner, length))) => {
                let element = self.lower_resource(inner);
                if inner.is_object() {
                    self.b.emit(Descriptors { element, length })
                } else {
                    self.nested_descriptors(element, length)
                }
            }
            (Type::Sampler { .. }, _) => self.b.emit(Sampler),
            _ => self.lower(ty),
        }
    }
}
