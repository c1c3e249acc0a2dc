//! Images, and what a session refuses. The `.shader_test` files of the project cover drawing.

use nanoshade_vulkan::{
    Capability, Device, Error, Filter, Format, Geometry, ImageInfo, Instance, Numbers, Region,
    Shape,
};

const RGBA8: Format = Format::new(4, 8, Numbers::Unorm);

#[test]
fn images_keep_what_is_put_in_them() -> Result<(), Error> {
    let device = Device::new()?;
    let mut session = device.session();
    let info = ImageInfo { levels: 2, ..ImageInfo::new(Shape::TYPE_2D_ARRAY, RGBA8, [4, 2, 2]) };
    let image = session.image(info)?;
    let corner = Region { level: 1, origin: [1, 0, 1], size: [1; 3] };
    session.write(image, corner, &[1, 2, 3, 255])?;
    assert_eq!(session.read(image, info.level(1))?, [&[0; 12][..], &[1, 2, 3, 255]].concat());

    let floats = ImageInfo::new(Shape::TYPE_2D, Format::new(4, 32, Numbers::Float), [1; 3]);
    let copy = session.image(floats)?;
    session.blit((image, corner), (copy, floats.level(0)), Filter::NEAREST)?;
    assert_eq!(floats.format.decode(&session.read(copy, floats.level(0))?)[3], 1.0);

    let samples = ImageInfo { samples: 4, ..ImageInfo::new(Shape::TYPE_2D, RGBA8, [1; 3]) };
    let image = session.image(samples)?;
    session.clear(&session.view(image), [1.0, 0.0, 0.2, 1.0])?;
    assert_eq!(session.read(image, samples.level(0))?, [255, 0, 51, 255]);
    Ok(())
}

#[test]
fn what_does_not_fit_is_refused() -> Result<(), Error> {
    let device = Device::new()?;
    let mut session = device.session();
    let info = ImageInfo::new(Shape::TYPE_2D, RGBA8, [2, 2, 1]);
    let image = session.image(info)?;
    let outside = Region { origin: [u32::MAX, 0, 0], ..info.level(0) };
    assert!(matches!(session.read(image, outside), Err(Error::Misuse(_))));
    assert!(matches!(session.write(image, info.level(0), &[0; 15]), Err(Error::Misuse(_))));
    assert!(matches!(session.image(ImageInfo { levels: 3, ..info }), Err(Error::Misuse(_))));
    let huge = ImageInfo { size: [1 << 30, 1, 1], ..info };
    assert!(matches!(session.image(huge), Err(Error::Unsupported(_))));
    Ok(())
}

#[test]
fn buffers_have_addresses_of_their_own() -> Result<(), Error> {
    let device = Device::new()?;
    let mut session = device.session();
    let [one, other] = [session.buffer(&[0; 64])?, session.buffer(&[0; 64])?];
    match device.require(Capability::BufferAddress) {
        Ok(()) => assert!(session.address(one)?.abs_diff(session.address(other)?) >= 64),
        Err(lack) => assert_eq!(session.address(one), Err(lack)),
    }
    Ok(())
}

#[test]
fn a_scene_that_does_not_fit_is_refused() -> Result<(), Error> {
    let device = Device::new()?;
    let cube = Instance::new(Geometry::Boxes(vec![[[0.0; 3], [1.0; 3]]]));
    let empty = Instance::new(Geometry::Triangles(Vec::new()));
    for instances in [&[][..], &[empty], &[Instance { custom_index: 1 << 24, ..cube }]] {
        let scene = device.session().scene(instances);
        match device.require(Capability::AccelerationStructure) {
            Ok(()) => assert!(matches!(scene, Err(Error::Misuse(_)))),
            Err(lack) => assert_eq!(scene, Err(lack)),
        }
    }
    Ok(())
}
