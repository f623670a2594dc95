// In ForgeaX, this gives `vfx_water_sample` the wave around a ship's hull. Flat water has none.
#define_import_path forgeax_vfx::data::water_hull
