//! Types. In a buffer a type has its layout, and so is another than a value has.

use crate::internal::*;
use spirv::Dim;

/// A type's id and, in a buffer, the stride and the order of any matrix in it.
pub type Key = (Id, Option<(u32, bool)>);

impl Reader<'_> {
    /// The type of a value.
    pub fn ty(&mut self, id: Id) -> Read<TypeId> {
        self.laid_out((id, None))
    }

    /// The storage class and the pointee of a type, if it is a pointer.
    pub fn pointee(&self, ty: Id) -> Read<Option<(StorageClass, Id)>> {
        let ty = self.index.get(ty)?;
        let parts = || {
            Ok((expect(StorageClass::from_u32(ty.operand(0)?), "a storage class")?, ty.operand(1)?))
        };
        (ty.code == Code::TypePointer).then(parts).transpose()
    }

    /// The type of what a variable of some class holds.
    pub fn held_type(&mut self, class: StorageClass, id: Id) -> Read<TypeId> {
        use StorageClass::*;
        let ty = self.index.get(id)?;
        let is_array = matches!(ty.code, Code::TypeArray | Code::TypeRuntimeArray)
            && self.index.mark((id, None), Mark::ArrayStride).is_none();
        let ty = match class {
            UniformConstant | Uniform | StorageBuffer if is_array => {
                let (element, length) = (
                    self.deeper(|this| this.held_type(class, ty.operand(0)?))?,
                    self.length_of(ty)?,
                );
                if self.b.array(element).is_some() {
                    return unsupported("an array of arrays of resources");
                }
                self.b.emit(Descriptors { element, length })
            }
            Uniform | StorageBuffer | PushConstant => self.laid_out((id, Some((0, false))))?,
            UniformConstant | Input | Output | Workgroup | Private | Function => self.ty(id)?,
            _ => return unsupported(format_args!("the storage class {class:?}")),
        };
        self.checked(ty)
    }

    fn length_of(&mut self, array: &Instruction) -> Read<Length> {
        if array.code == Code::TypeArray {
            self.length(array.operand(1)?)
        } else {
            Ok(Length::Runtime)
        }
    }

    fn laid_out(&mut self, key: Key) -> Read<TypeId> {
        if let Some(&ty) = self.types.get(&key) {
            return Ok(ty);
        }
        let (instruction, user) = (self.index.get(key.0)?, self.b.span);
        self.b.span = instruction.span;
        let ty = self.deeper(|this| this.new_type(instruction, key.1))?;
        self.b.span = user;
        self.types.insert(key, ty);
        Ok(ty)
    }

    fn numeric(&mut self, id: Id) -> Read<Numeric> {
        let ty = self.ty(id)?;
        expect(self.b.numeric(ty), "a scalar or a vector")
    }

    fn new_type(&mut self, ty: &Instruction, layout: Option<(u32, bool)>) -> Read<TypeId> {
        let (index, count) = (self.index, || {
            Read::Ok(u8::try_from(ty.operand(1)?).ok().filter(|count| (2..=4).contains(count)))
        });
        Ok(match (ty.code, &ty.operands[..]) {
            (Code::TypeBool, _) => self.b.emit(Scalar::Bool),
            (Code::TypeInt, &[32, signed]) => {
                self.b.emit(if signed == 0 { Scalar::U32 } else { Scalar::I32 })
            }
            (Code::TypeFloat, &[bits @ (32 | 64)]) => {
                self.b.emit(if bits == 32 { Scalar::F32 } else { Scalar::F64 })
            }
            (Code::TypeInt | Code::TypeFloat, _) => {
                return unsupported(format_args!("a number of {} bits", ty.operand(0)?));
            }
            (Code::TypeVector, _) => {
                let lane = self.numeric(ty.operand(0)?)?;
                self.b.emit(lane.scalar.times(expect(count()?, "two to four lanes")?))
            }
            (Code::TypeMatrix, _) => {
                let (Numeric { scalar, lanes: rows }, columns) =
                    (self.numeric(ty.operand(0)?)?, expect(count()?, "two to four columns")?);
                match layout {
                    Some((stride, row_major)) => {
                        self.b.emit(StoredMatrix { scalar, columns, rows, stride, row_major })
                    }
                    None => self.b.emit(Matrix { scalar, columns, rows }),
                }
            }
            (Code::TypeArray | Code::TypeRuntimeArray, _) => {
                let (element, length) =
                    (self.laid_out((ty.operand(0)?, layout))?, self.length_of(ty)?);
                match layout {
                    Some(_) => self.b.emit(Sequence {
                        element,
                        length,
                        stride: Some(expect(
                            index.mark((ty.id, None), Mark::ArrayStride),
                            "a stride",
                        )?),
                    }),
                    None => self.b.emit(Array { element, length }),
                }
            }
            (Code::TypeStruct, members) if layout.is_some() => {
                let member = |(at, &id)| {
                    let mark = |mark| index.mark((ty.id, Some(at)), mark);
                    let held = self.laid_out((
                        id,
                        Some((
                            mark(Mark::MatrixStride).unwrap_or(0),
                            mark(Mark::RowMajor).is_some(),
                        )),
                    ))?;
                    Ok(Member::new(
                        index.name((ty.id, Some(at))),
                        held,
                        expect(mark(Mark::Offset), "an offset")?,
                    ))
                };
                let members = (0..).zip(members).map(member).collect::<Read<_>>()?;
                self.b.emit(Record { name: index.name((ty.id, None)), members })
            }
            (Code::TypeStruct, members) => {
                let field = |(at, &id)| {
                    Ok(StructField { name: index.name((ty.id, Some(at))), ty: self.ty(id)? })
                };
                let fields = (0..).zip(members).map(field).collect::<Read<_>>()?;
                self.b.emit(Struct { name: index.name((ty.id, None)), fields })
            }
            (Code::TypeSampler, _) => self.b.emit(Sampler),
            (Code::TypeSampledImage, &[image]) => {
                let image = self.ty(image)?;
                self.b.emit(SampledImage { image })
            }
            (
                Code::TypeImage,
                &[texel, shape, depth, arrayed, multisampled, sampled, format, ..],
            ) => {
                let dimension = match expect(Dim::from_u32(shape), "a shape")? {
                    Dim::Dim1D => Dimension::D1,
                    Dim::Dim2D => Dimension::D2,
                    Dim::Dim3D => Dimension::D3,
                    Dim::DimCube => Dimension::Cube,
                    Dim::DimBuffer => Dimension::Buffer,
                    Dim::DimSubpassData => Dimension::Subpass,
                    other => return unsupported(format_args!("the shape {other:?}")),
                };
                let format = || {
                    spirv::ImageFormat::from_u32(format)
                        .and_then(opcodes::format_of)
                        .map_or_else(|| unsupported("this format"), Ok)
                };
                let storage =
                    (sampled == 2 && dimension != Dimension::Subpass).then(format).transpose()?;
                let scalar = self.numeric(texel)?.scalar;
                self.b.emit(Image {
                    scalar,
                    dimension,
                    arrayed: arrayed != 0,
                    multisampled: multisampled != 0,
                    depth: depth == 1 && !index.mixes_depths,
                    storage,
                })
            }
            (code, _) => return unsupported(format_args!("`Op{code:?}` as the type of a value")),
        })
    }
}
