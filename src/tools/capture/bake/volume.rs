//! Shadows the particles with each other: draws their optical depth into a volume, and lights that from six sides.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::TextureUsages;

use super::{
    canvas::{Brushes, Subject},
    kernels::{Compositor, Image, Kernel},
    shot::DepthRange,
};
use crate::{effect::diagnostic::Result, engine::draw::MapPass};

/// The volume has this many bands of three slabs, and at most this many pixels a side.
const BANDS: u32 = 10;
const MAX_SIDE: u32 = 512;
/// The volume is deeper than the box around the particles by this share of the frame's size at each end.
const DEPTH_MARGIN: f32 = 0.08;

const SUM_ALONG_LINES: Kernel = Kernel { file: "volume", entry: "sum_along_lines" };
const LIGHT_FROM_SIDES: Kernel = Kernel { file: "volume", entry: "light_from_sides" };

/// The layout matches `Sweep` in `volume.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Sweep {
    /// From one voxel of a line to the next.
    step: UVec2,
    rows_in_band: u32,
    /// Turns a voxel's value into the optical depth of one step.
    scale: f32,
}

/// The layout matches `Sides` in `volume.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Sides {
    /// 1 for light from the right, the top and the back, and 0 for light from the opposite sides.
    is_right_top_back: u32,
    /// Turns a voxel's value into its optical depth.
    scale: f32,
}

/// The light from each side that a picture shows, multiplied by the opacity that is in alpha.
pub struct SideLight {
    pub right_top_back: Image,
    pub left_bottom_front: Image,
}

/// The texture of the volume, which is made for the first frame.
#[derive(Default)]
pub struct Volume(Option<Image>);

impl Volume {
    /// Lights the particles of a picture that lie within `depths`. The result may have fewer pixels than the subject.
    pub fn light(
        &mut self,
        compositor: &mut Compositor<'_, '_>,
        brushes: &mut Brushes,
        subject: Subject<'_>,
        depths: DepthRange,
    ) -> Result<SideLight> {
        let size = (subject.size / subject.size.max_element().div_ceil(MAX_SIDE)).max(UVec2::ONE);
        let world_size = subject.shot.crop.half_size * 2.0;
        let depths = depths.widened_by(world_size.max_element() * DEPTH_MARGIN);
        let slab_thickness = depths.length() / (3 * BANDS) as f32;
        let mut draw_band = |compositor: &mut Compositor<'_, '_>, band: u32| -> Result<Image> {
            let near = subject.shot.lens.view_depth(depths.near + slab_thickness * (3 * band) as f32);
            let slabs =
                brushes.draw_map(compositor, Subject { size, ..subject }, MapPass::Density { near, slab_thickness })?;
            let slabs = slabs.view().texture();
            let volume = self.0.get_or_insert_with(|| {
                let stacked = size * UVec2::new(1, BANDS);
                compositor
                    .recorder
                    .gpu
                    .texture("bake's volume", stacked, slabs.format(), TextureUsages::COPY_DST)
                    .into()
            });
            let origin = wgpu::Origin3d { x: 0, y: band * size.y, z: 0 };
            let target = wgpu::TexelCopyTextureInfo { origin, ..volume.view().texture().as_image_copy() };
            compositor.recorder.encoder.copy_texture_to_texture(slabs.as_image_copy(), target, slabs.size());
            Ok(volume.clone())
        };
        let volume = draw_band(compositor, 0)?;
        (1..BANDS).try_for_each(|band| draw_band(compositor, band).map(drop))?;

        let scale = MapPass::GAIN.recip();
        let [from_left, from_top] = [UVec2::X, UVec2::Y].map(|step| {
            let step_length = (world_size / size.as_vec2()).dot(step.as_vec2());
            let sweep = Sweep { step, rows_in_band: size.y, scale: scale * step_length / slab_thickness };
            let threads = UVec2::new(size.dot(UVec2::ONE - step), BANDS);
            compositor.run_with_threads(SUM_ALONG_LINES, sweep, &[&volume], volume.size(), threads)
        });
        let [right_top_back, left_bottom_front] = [1, 0].map(|is_right_top_back| {
            compositor.run_at_size(
                LIGHT_FROM_SIDES,
                Sides { is_right_top_back, scale },
                &[&volume, &from_left, &from_top],
                size,
            )
        });
        Ok(SideLight { right_top_back, left_bottom_front })
    }
}

#[test]
fn layout_matches_the_shader() {
    use crate::engine::gpu::layout_test::assert_same_layout;
    assert_same_layout!(Sweep, "tools/bake/volume.wgsl", "Sweep", step rows_in_band scale);
    assert_same_layout!(Sides, "tools/bake/volume.wgsl", "Sides", is_right_top_back scale);
}
