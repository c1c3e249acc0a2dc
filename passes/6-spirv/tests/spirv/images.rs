//! Every image instruction, and the capabilities of every kind of image.

use crate::*;
use Capability::*;

const VALUES: &str = "%f = constant 0.5\n%i = constant 1
    %f2 = construct f32x2, [%f, %f]\n%f3 = construct f32x3, [%f2, %f]
    %i2 = construct i32x2, [%i, %i]\n%i3 = construct i32x3, [%i2, %i]
    %any = undef i32x2\n%t = load $t";

fn global(ty: &str) -> String {
    let attachment = if ty.contains("subpass") { ", attachment=1" } else { "" };
    format!("$t = resource (set=0, binding=0), {ty}{attachment}")
}

fn with(ty: &str, body: &str) -> Emitted {
    emitted("fragment", &global(ty), &format!("{VALUES}\n{body}"))
}

const TEXTURE: &str = "sampled_image(image(f32, d2, depth))";

#[test]
fn each_way_to_sample_has_its_instruction() {
    let rows: [(&str, Op, &[Capability]); 15] = [
        ("sample %t, %f2, bias=%f, offset=%i2, min_lod=%f", Op::ImageSampleImplicitLod, &[MinLod]),
        ("sample %t, %f2, dx=%f2, dy=%f2, offset=%i2", Op::ImageSampleExplicitLod, &[]),
        ("sample %t, %f2, compare=%f", Op::ImageSampleDrefImplicitLod, &[]),
        ("sample %t, %f2, compare=%f, lod=%f", Op::ImageSampleDrefExplicitLod, &[]),
        ("sample %t, %f3, projective", Op::ImageSampleProjImplicitLod, &[]),
        ("sample %t, %f3, lod=%f, projective", Op::ImageSampleProjExplicitLod, &[]),
        ("sample %t, %f3, compare=%f, projective", Op::ImageSampleProjDrefImplicitLod, &[]),
        ("sample %t, %f3, compare=%f, lod=%f, projective", Op::ImageSampleProjDrefExplicitLod, &[]),
        ("gather %t, %f2, 3, offset=%i2", Op::ImageGather, &[]),
        ("gather %t, %f2, 0, compare=%f, offset=%any", Op::ImageDrefGather, &[ImageGatherExtended]),
        (
            "gather %t, %f2, 1, offsets=[%i2, %i2, %i2, %i2]",
            Op::ImageGather,
            &[ImageGatherExtended],
        ),
        ("query_lod %t, %f2", Op::ImageQueryLod, &[ImageQuery]),
        ("fetch %image, %i2, lod=%i, offset=%i2", Op::ImageFetch, &[]),
        ("measure size, %image, lod=%i", Op::ImageQuerySizeLod, &[ImageQuery]),
        ("measure levels, %image", Op::ImageQueryLevels, &[ImageQuery]),
    ];
    for (form, op, capabilities) in rows {
        let shader = with(TEXTURE, &format!("%image = image_of %t\n%r = {form}"));
        assert_eq!(shader.count(op), 1, "{form}");
        shader.needs(capabilities);
    }
}

#[test]
fn each_kind_of_image_has_its_capabilities() {
    let rows: [(&str, &str, &[Capability]); 11] = [
        ("f32, d1", "%r = fetch %t, %i, lod=%i", &[Sampled1D]),
        ("f32, d1, storage=rg16f", "%r = fetch %t, %i", &[Image1D, StorageImageExtendedFormats]),
        ("u32, buffer", "%r = fetch %t, %i\n%s = measure size, %t", &[SampledBuffer, ImageQuery]),
        ("i32, buffer, storage=r32i", "%r = texel_atomic add, $t, %i, %i", &[ImageBuffer]),
        ("f32, cube, arrayed", "", &[SampledCubeArray]),
        ("f32, cube, arrayed, storage=rgba8", "%r = fetch %t, %i3", &[ImageCubeArray]),
        (
            "f32, d2, multisampled",
            "%r = fetch %t, %i2, sample=%i\n%s = measure samples, %t",
            &[ImageQuery],
        ),
        (
            "i32, d2, arrayed, multisampled, storage=r32i",
            "%r = fetch %t, %i3, sample=%i\nwrite_texel %t, %i3, %r, sample=%i
            %s = texel_atomic exchange, $t, %i3, %i, sample=%i, comparator=%i",
            &[StorageImageMultisample, ImageMSArray],
        ),
        ("f32, d3, storage=unknown", "%r = fetch %t, %i3", &[StorageImageReadWithoutFormat]),
        (
            "f32, d2, storage=unknown",
            "%r = undef f32x4\nwrite_texel %t, %i2, %r",
            &[StorageImageWriteWithoutFormat],
        ),
        (
            "f32, subpass",
            "%0 = constant 0\n%at = construct i32x2, [%0, %0]\n%r = fetch %t, %at",
            &[InputAttachment],
        ),
    ];
    for (image, body, capabilities) in rows {
        with(&format!("image({image})"), body).needs(capabilities);
    }
}

#[test]
fn an_offset_is_known_when_the_pipeline_is_made() {
    let specialized = r#"%n = specialized constant(0, "n", 2)
        %m = neg [%n]
        %o = construct i32x2, [%m, %i]
        %r = sample %t, %f2, offset=%o"#;
    assert_eq!(with(TEXTURE, specialized).count(Op::SpecConstantComposite), 1);
    let body = format!("{VALUES}\n%r = sample %t, %f2, offset=%any\nstore $colour, %r");
    let globals = global(TEXTURE) + "\n$colour = varying out, f32x4, (location(0))";
    refused("fragment", &globals, &body, "offset must be a constant", "sample");
}
