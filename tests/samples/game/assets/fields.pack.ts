export default definePack({
  packageId: '5a3b1e00-0000-7000-8000-000000000003',
  build: () => ({ 'field/storm': makeStorm(32) }),
});
