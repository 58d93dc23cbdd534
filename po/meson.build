i18n.gettext(meson.project_name(), preset: 'glib', args: ['--keyword=qd_ngettext:1,2'])
