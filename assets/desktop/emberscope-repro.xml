<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-emberscope-repro">
    <comment>Emberscope repro</comment>
    <icon name="emberscope"/>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.vfxrepro"/>
  </mime-type>
</mime-info>
