# Without source references, a catalogue changes only when a message does.
i18n.gettext(
  meson.project_name(),
  args: [
    '--from-code=UTF-8',
    '--no-location',
    '--keyword=_',
    '--keyword=N_',
    '--keyword=C_:1c,2',
    '--keyword=qd_ngettext:1,2',
  ],
)
