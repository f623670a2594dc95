// In ForgeaX, this gives `vfx_water_sample` the water's level and the sizes of its waves. Flat water has neither.
#define_import_path forgeax_vfx::data::water_config
