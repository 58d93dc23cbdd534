#include "qd-access.h"

#include "qd-text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>
#include <unistd.h>

#define POSIX_ACL "system.posix_acl_access"

/* Access control lists (ACLs), of POSIX and of network file systems, are in this name space. */
#define ACL_PREFIX "system."

/* These certify the old content, and so are not copied. */
#define CONTENT_ATTRIBUTES "security.capability security.ima security.evm"

struct _QdAccess
{
  GStatBuf status;
  GHashTable *attributes; /* GBytes by name */
};

void
qd_access_free (QdAccess *access)
{
  g_hash_table_unref (access->attributes);
  g_free (access);
}

QdAccess *
qd_access_read (const char *path)
{
  g_autoptr (QdAccess) access = g_new0 (QdAccess, 1);
  g_autofree char *names = g_malloc (XATTR_LIST_MAX), *value = g_malloc (XATTR_SIZE_MAX);
  gssize length;

  access->attributes =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);
  if (g_stat (path, &access->status) != 0
      || ((length = listxattr (path, names, XATTR_LIST_MAX)) < 0 && errno != ENOTSUP))
    return NULL;

  for (gssize at = 0; at < length; at += strlen (names + at) + 1)
    {
      const gssize size = getxattr (path, names + at, value, XATTR_SIZE_MAX);

      if (size >= 0 && !qd_text_is_one_of (names + at, CONTENT_ATTRIBUTES))
        g_hash_table_insert (access->attributes, g_strdup (names + at), g_bytes_new (value, size));
      else if (size < 0 && errno != ENODATA && g_str_equal (names + at, POSIX_ACL))
        return NULL;
    }
  return g_steal_pointer (&access);
}

/* Sets either the ACLs or the other attributes. Only an ACL that cannot be set is a failure. */
static gboolean
set_attributes (const QdAccess *access, int descriptor, gboolean are_acls)
{
  GHashTableIter iter;
  gpointer name, value;

  for (g_hash_table_iter_init (&iter, access->attributes);
       g_hash_table_iter_next (&iter, &name, &value);)
    if (!g_str_has_prefix (name, ACL_PREFIX) == !are_acls
        && fsetxattr (descriptor, name, g_bytes_get_data (value, NULL), g_bytes_get_size (value), 0)
               != 0
        && are_acls && errno != ENOTSUP)
      return FALSE;
  return TRUE;
}

typedef struct posix_acl_xattr_entry Entry;

static Entry *
find_entry (GArray *entries, guint tag, guint32 id)
{
  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = &g_array_index (entries, Entry, i);

      if (GUINT16_FROM_LE (entry->e_tag) == tag
          && (!(tag & (ACL_USER | ACL_GROUP)) || GUINT32_FROM_LE (entry->e_id) == id))
        return entry;
    }
  return NULL;
}

static void
set_rights (GArray *entries, guint tag, guint32 id, guint rights)
{
  const Entry entry = { GUINT16_TO_LE (tag), GUINT16_TO_LE (rights), GUINT32_TO_LE (id) };
  Entry *present = find_entry (entries, tag, id);

  if (present != NULL)
    *present = entry;
  else
    g_array_append_val (entries, entry);
}

static guint
get_rights (GArray *entries, guint tag, guint32 id, guint otherwise)
{
  const Entry *entry = find_entry (entries, tag, id);

  return entry != NULL ? GUINT16_FROM_LE (entry->e_perm) : otherwise;
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const Entry *p = a, *q = b;
  const gint64 order = p->e_tag != q->e_tag
                           ? (gint64) GUINT16_FROM_LE (p->e_tag) - GUINT16_FROM_LE (q->e_tag)
                           : (gint64) GUINT32_FROM_LE (p->e_id) - GUINT32_FROM_LE (q->e_id);

  return (order > 0) - (order < 0);
}

/* The old file's ACL, with the rights that its mask lets through. */
static GArray *
get_acl_entries (const QdAccess *access)
{
  const guint mode = access->status.st_mode, mask = mode >> 3 & 07;
  GBytes *stored = g_hash_table_lookup (access->attributes, POSIX_ACL);
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  if (stored != NULL && g_bytes_get_size (stored) > sizeof (struct posix_acl_xattr_header))
    g_array_append_vals (
        entries, (const struct posix_acl_xattr_header *) g_bytes_get_data (stored, NULL) + 1,
        g_bytes_get_size (stored) / sizeof (Entry));
  else
    set_rights (entries, ACL_GROUP_OBJ, ACL_UNDEFINED_ID, mask);

  for (guint i = 0; i < entries->len; i++)
    g_array_index (entries, Entry, i).e_perm &= GUINT16_TO_LE (mask);
  set_rights (entries, ACL_USER_OBJ, ACL_UNDEFINED_ID, mode >> 6 & 07);
  set_rights (entries, ACL_OTHER, ACL_UNDEFINED_ID, mode & 07);
  return entries;
}

/* Only root may change a file's owner. Where the new file, @now, has another owner or group, the
 * former ones keep their rights through ACL entries, and the new group gains none. */
static gboolean
grant_former_owners (const QdAccess *access, int descriptor, const GStatBuf *now)
{
  const GStatBuf *old = &access->status;
  const struct posix_acl_xattr_header header = { GUINT32_TO_LE (POSIX_ACL_XATTR_VERSION) };
  g_autoptr (GArray) entries = get_acl_entries (access);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  guint mask = 0;

  if (now->st_uid != old->st_uid)
    set_rights (entries, ACL_USER, old->st_uid, old->st_mode >> 6 & 07);
  if (now->st_gid != old->st_gid)
    {
      set_rights (entries, ACL_GROUP, old->st_gid,
                  get_rights (entries, ACL_GROUP_OBJ, 0, 0)
                      | get_rights (entries, ACL_GROUP, old->st_gid, 0));
      set_rights (entries, ACL_GROUP_OBJ, ACL_UNDEFINED_ID,
                  get_rights (entries, ACL_GROUP, now->st_gid, old->st_mode & 07));
    }

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      if (GUINT16_FROM_LE (entry->e_tag) & (ACL_USER | ACL_GROUP_OBJ | ACL_GROUP))
        mask |= GUINT16_FROM_LE (entry->e_perm);
    }
  set_rights (entries, ACL_MASK, ACL_UNDEFINED_ID, mask);
  g_array_sort (entries, compare_entries);

  g_byte_array_append (bytes, (const guint8 *) &header, sizeof header);
  g_byte_array_append (bytes, (const guint8 *) entries->data, entries->len * sizeof (Entry));
  return fsetxattr (descriptor, POSIX_ACL, bytes->data, bytes->len, 0) == 0;
}

gboolean
qd_access_apply (const QdAccess *access, int descriptor)
{
  const GStatBuf *old = &access->status;
  const gboolean has_acl = g_hash_table_contains (access->attributes, POSIX_ACL);
  gboolean has_group;
  GStatBuf now;

  set_attributes (access, descriptor, FALSE);
  /* The folder's default ACL could grant more than the old file did. */
  if (fgetxattr (descriptor, POSIX_ACL, NULL, 0) > 0 && fremovexattr (descriptor, POSIX_ACL) != 0)
    return FALSE;

  has_group = fchown (descriptor, old->st_uid, old->st_gid) == 0
              || fchown (descriptor, (uid_t) -1, old->st_gid) == 0;
  if (fstat (descriptor, &now) != 0)
    return FALSE;

  /* Not every file system has permissions or ACLs. */
  if (!has_acl)
    fchmod (descriptor, old->st_mode & (has_group ? 0777 : 0707 | (old->st_mode & 07) << 3));
  if (has_group && now.st_uid == old->st_uid)
    return set_attributes (access, descriptor, TRUE);
  return grant_former_owners (access, descriptor, &now)
         || (!has_acl && set_attributes (access, descriptor, TRUE));
}
