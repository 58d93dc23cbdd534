/* The example: a few orbits of a small satellite, as a receiver would record them. Its battery runs
 * down in each eclipse and falls below its limits when the payload is left on in one; a frame is
 * lost, and later a burst of noise corrupts three more. */

#include "qd-telemetry-proof.h"

#include "qd-channel-coding.h"
#include "qd-file.h"
#include "qd-random.h"

#define SPACECRAFT 81
#define DATA_CHANNEL 1
#define IDLE_CHANNEL 63
#define FRAME_BYTES 1115
#define ZONE_START (QD_FRAME_HEADER_BYTES + 2)
#define ZONE_BYTES (FRAME_BYTES - ZONE_START - QD_FECF_BYTES)

#define APID_POWER 100
#define APID_ORBIT 200
#define APID_NOTICE 300

#define FIRST_DAY 24550 /* from 1958: the March equinox of 2025 */
#define ORBIT_S 5700
#define TICK_S 5
#define BYTES_PER_TICK 44 /* a power packet and an orbit packet */
#define ORBITS_PER_CYCLE 5
#define INCLINATION (97.6 * QD_RADIANS_PER_DEGREE)

/* A larger example repeats these events in cycles. Frames are counted within each. */
#define FRAMES_PER_CYCLE (ORBITS_PER_CYCLE * ORBIT_S / TICK_S * BYTES_PER_TICK / ZONE_BYTES)
#define DROPPED_FRAME 58
#define FIRST_NOISY_FRAME 158
#define NOISY_FRAMES 3

#define NOTICE "SYNTHETIC DATA MADE BY QUADRANT"

typedef enum
{
  MODE_STANDBY,
  MODE_IMAGING,
  MODE_SAFE
} Mode;

typedef struct
{
  double sunlight; /* 0 in eclipse, 1 outside */
  double array_amps, battery_volts, charge;
  double panel_celsius, battery_celsius;
  Mode mode;
} Satellite;

typedef struct
{
  QdOutput *output;
  GRand *rand;
  GByteArray *queue; /* packets that are not yet in a frame */
  guint first_header;
  guint32 n_frames;
  guint16 sequences[QD_N_APIDS];
} Transmitter;

/* clang-format off */
#define UNSIGNED(name, bits) \
  "      <IntegerParameterType name=\"" name "\" signed=\"false\">" \
  "<IntegerDataEncoding sizeInBits=\"" #bits "\"/></IntegerParameterType>\n"
#define MEASURED(name, unit, encoding, alarm) \
  "      <FloatParameterType name=\"" name "\">\n" \
  "        <UnitSet><Unit>" unit "</Unit></UnitSet>\n" \
  "        " encoding "\n" alarm \
  "      </FloatParameterType>\n"
#define COUNTS(bits, sign, offset, scale) \
  "<IntegerDataEncoding sizeInBits=\"" #bits "\" encoding=\"" sign "\"><DefaultCalibrator>\n" \
  "          <PolynomialCalibrator><Term coefficient=\"" #offset "\" exponent=\"0\"/>" \
  "<Term coefficient=\"" #scale "\" exponent=\"1\"/></PolynomialCalibrator>\n" \
  "        </DefaultCalibrator></IntegerDataEncoding>"
#define ALARM(warning, critical) \
  "        <DefaultAlarm><StaticAlarmRanges><WarningRange " warning "/>" \
  "<CriticalRange " critical "/></StaticAlarmRanges></DefaultAlarm>\n"
#define PARAMETER(name, type, description) \
  "      <Parameter name=\"" name "\" parameterTypeRef=\"" type "\" " \
  "shortDescription=\"" description "\"/>\n"
#define ENTRY(name) "        <ParameterRefEntry parameterRef=\"" name "\"/>\n"
#define PACKET(name, apid, entries) \
  "      <SequenceContainer name=\"" name "\"><EntryList>\n" entries \
  "      </EntryList><BaseContainer containerRef=\"Packet\"><RestrictionCriteria>\n" \
  "        <Comparison parameterRef=\"APID\" value=\"" G_STRINGIFY (apid) "\"/>\n" \
  "      </RestrictionCriteria></BaseContainer></SequenceContainer>\n"

static const char dictionary[] =
  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
  "<SpaceSystem xmlns=\"http://www.omg.org/spec/XTCE/20180204\" name=\"Synthetic\"\n"
  "    shortDescription=\"Synthetic: made by Quadrant for a satellite that does not exist\">\n"
  "  <TelemetryMetaData>\n"
  "    <ParameterTypeSet>\n"
  UNSIGNED ("U2", 2) UNSIGNED ("U5", 5) UNSIGNED ("U11", 11) UNSIGNED ("U14", 14)
  UNSIGNED ("U16", 16) UNSIGNED ("U32", 32)
  MEASURED ("ArrayCurrent", "A", COUNTS (12, "unsigned", 0, 0.002), "")
  MEASURED ("BatteryVoltage", "V", COUNTS (12, "unsigned", 20, 0.004),
            ALARM ("minInclusive=\"27\"", "minInclusive=\"26\""))
  MEASURED ("PanelTemperature", "°C", COUNTS (12, "twosComplement", 0, 0.0625), "")
  MEASURED ("BatteryTemperature", "°C", COUNTS (12, "twosComplement", 0, 0.03125), "")
  MEASURED ("Charge", "%", COUNTS (13, "unsigned", 0, 0.02), "")
  MEASURED ("Angle", "°", "<FloatDataEncoding sizeInBits=\"32\"/>", "")
  MEASURED ("Height", "km", "<FloatDataEncoding sizeInBits=\"32\"/>", "")
  "      <BooleanParameterType name=\"Light\" zeroStringValue=\"ECLIPSE\" oneStringValue=\"SUNLIT\">\n"
  "        <IntegerDataEncoding sizeInBits=\"1\"/></BooleanParameterType>\n"
  "      <EnumeratedParameterType name=\"Mode\"><IntegerDataEncoding sizeInBits=\"2\"/>\n"
  "        <EnumerationList><Enumeration value=\"0\" label=\"STANDBY\"/>\n"
  "          <Enumeration value=\"1\" label=\"IMAGING\"/><Enumeration value=\"2\" label=\"SAFE\"/>\n"
  "        </EnumerationList></EnumeratedParameterType>\n"
  "      <StringParameterType name=\"Text\"><StringDataEncoding><SizeInBits><Fixed>\n"
  "        <FixedValue>256</FixedValue></Fixed></SizeInBits></StringDataEncoding>\n"
  "      </StringParameterType>\n"
  "    </ParameterTypeSet>\n"
  "    <ParameterSet>\n"
  PARAMETER ("PACKET_TYPE", "U5", "Version, type and secondary header flag")
  PARAMETER ("APID", "U11", "Application process identifier")
  PARAMETER ("SEQUENCE_FLAGS", "U2", "3 for a whole packet")
  PARAMETER ("SEQUENCE_COUNT", "U14", "Packets of this APID, modulo 16384")
  PARAMETER ("DATA_LENGTH", "U16", "Bytes after the primary header, less one")
  PARAMETER ("DAY", "U16", "Days since 1958")
  PARAMETER ("MILLISECOND", "U32", "Milliseconds of the day")
  PARAMETER ("ARRAY_CURRENT", "ArrayCurrent", "Solar array current: zero in eclipse")
  PARAMETER ("BATTERY_VOLTAGE", "BatteryVoltage", "Battery voltage")
  PARAMETER ("PANEL_TEMP", "PanelTemperature", "Solar panel temperature")
  PARAMETER ("BATTERY_TEMP", "BatteryTemperature", "Battery temperature")
  PARAMETER ("BATTERY_CHARGE", "Charge", "Battery state of charge")
  PARAMETER ("SUNLIGHT", "Light", "Sun sensor")
  PARAMETER ("MODE", "Mode", "What the payload is doing")
  PARAMETER ("LATITUDE", "Angle", "Latitude below the satellite")
  PARAMETER ("LONGITUDE", "Angle", "Longitude below the satellite")
  PARAMETER ("ALTITUDE", "Height", "Height above the ellipsoid")
  PARAMETER ("NOTICE", "Text", "Where the data comes from")
  "    </ParameterSet>\n"
  "    <ContainerSet>\n"
  "      <SequenceContainer name=\"Packet\" abstract=\"true\"><EntryList>\n"
  ENTRY ("PACKET_TYPE") ENTRY ("APID") ENTRY ("SEQUENCE_FLAGS") ENTRY ("SEQUENCE_COUNT")
  ENTRY ("DATA_LENGTH") ENTRY ("DAY") ENTRY ("MILLISECOND")
  "      </EntryList></SequenceContainer>\n"
  PACKET ("Power", APID_POWER,
          ENTRY ("ARRAY_CURRENT") ENTRY ("BATTERY_VOLTAGE") ENTRY ("PANEL_TEMP")
          ENTRY ("BATTERY_TEMP") ENTRY ("BATTERY_CHARGE") ENTRY ("SUNLIGHT") ENTRY ("MODE"))
  PACKET ("Orbit", APID_ORBIT, ENTRY ("LATITUDE") ENTRY ("LONGITUDE") ENTRY ("ALTITUDE"))
  PACKET ("Notice", APID_NOTICE, ENTRY ("NOTICE"))
  "    </ContainerSet>\n"
  "  </TelemetryMetaData>\n"
  "</SpaceSystem>\n";
/* clang-format on */

typedef struct
{
  guint8 bytes[FRAME_BYTES + QD_SYNC_MARKER_BYTES];
  guint n_bits;
} Bits;

static void
put (Bits *bits, guint64 value, guint width)
{
  for (; width-- > 0; bits->n_bits++)
    bits->bytes[bits->n_bits / 8] |= (value >> width & 1) << (7 - bits->n_bits % 8);
}

static void
put_float (Bits *bits, float value)
{
  put (bits, QD_PUN (float, guint32, value), 32);
}

static void
send_frame (Transmitter *transmitter, guint channel, guint first_header, const guint8 *zone)
{
  const guint in_cycle = transmitter->n_frames % FRAMES_PER_CYCLE;
  Bits cadu = { 0 };
  guint8 *frame = cadu.bytes + QD_SYNC_MARKER_BYTES;

  put (&cadu, QD_SYNC_MARKER, 32);
  put (&cadu, QD_FRAME_AOS << 14 | SPACECRAFT << 6 | channel, 16);
  put (&cadu, channel == DATA_CHANNEL ? transmitter->n_frames++ : 0, 24);
  put (&cadu, first_header, 24);
  memcpy (frame + ZONE_START, zone, ZONE_BYTES);
  qd_link_encode_frame (&(QdLink){ .frame_length = FRAME_BYTES, .has_fecf = TRUE }, frame);

  if (channel == DATA_CHANNEL && in_cycle >= FIRST_NOISY_FRAME
      && in_cycle < FIRST_NOISY_FRAME + NOISY_FRAMES)
    qd_random_fill (transmitter->rand, frame + FRAME_BYTES / 2, 16);
  if (channel != DATA_CHANNEL || in_cycle != DROPPED_FRAME)
    qd_output_write (transmitter->output, cadu.bytes, sizeof cadu.bytes);
}

static void
queue_packet (Transmitter *transmitter, const guint8 *packet, gsize length)
{
  static const guint8 silence[ZONE_BYTES];
  GByteArray *queue = transmitter->queue;

  transmitter->first_header = MIN (transmitter->first_header, queue->len);
  g_byte_array_append (queue, packet, length);
  while (queue->len >= ZONE_BYTES)
    {
      send_frame (transmitter, DATA_CHANNEL, transmitter->first_header, queue->data);
      g_byte_array_remove_range (queue, 0, ZONE_BYTES);
      transmitter->first_header = QD_POINTER_NONE;
      if (transmitter->n_frames % 16 == 0)
        send_frame (transmitter, IDLE_CHANNEL, QD_POINTER_IDLE, silence);
    }
}

static void
begin_packet (Transmitter *transmitter, Bits *packet, guint apid, guint64 seconds)
{
  *packet = (Bits){ 0 };
  put (packet, 1 << 11 | apid, 16);
  put (packet, 3 << 14 | (transmitter->sequences[apid]++ & QD_SEQUENCE_MASK), 16);
  put (packet, 0, 16);
  put (packet, FIRST_DAY + seconds / QD_SECONDS_PER_DAY, 16);
  put (packet, seconds % QD_SECONDS_PER_DAY * 1000, 32);
}

static void
end_packet (Transmitter *transmitter, Bits *packet)
{
  const guint length = packet->n_bits / 8;

  packet->n_bits = 32;
  put (packet, length - QD_PACKET_HEADER_BYTES - 1, 16);
  queue_packet (transmitter, packet->bytes, length);
}

static Mode
choose_mode (const Satellite *satellite, double orbits)
{
  const double in_cycle = fmod (orbits, ORBITS_PER_CYCLE), phase = fmod (orbits, 1);

  if (satellite->battery_volts < 25.7 || (satellite->mode == MODE_SAFE && satellite->charge < 0.8))
    return MODE_SAFE;
  return (phase > 0.2 && phase < 0.32) || (in_cycle > 1.32 && in_cycle < 1.9) ? MODE_IMAGING
                                                                              : MODE_STANDBY;
}

static void
advance (Satellite *satellite, double orbits)
{
  static const double load_amps[] = {
    [MODE_STANDBY] = 2.1, [MODE_IMAGING] = 5.2, [MODE_SAFE] = 1.2
  };
  const double from_noon = 2 * G_PI * (orbits - 0.22);
  double net_amps;

  satellite->mode = choose_mode (satellite, orbits);
  satellite->sunlight = CLAMP ((cos (from_noon) + 0.42) * 40, 0, 1);
  satellite->array_amps = satellite->sunlight * (5.3 + 1.3 * cos (from_noon));

  /* The charger tapers off as the battery fills. */
  net_amps = MIN (satellite->array_amps - load_amps[satellite->mode], 22 * (1 - satellite->charge));
  satellite->charge += net_amps * TICK_S / (3600 * 3.9);
  satellite->battery_volts = 24.2 + 7.6 * satellite->charge + 0.13 * net_amps;
  satellite->panel_celsius +=
      (-68 + 22 * satellite->array_amps - satellite->panel_celsius) * TICK_S / 520;
  satellite->battery_celsius +=
      (9 + 5 * satellite->sunlight + 0.7 * net_amps * net_amps - satellite->battery_celsius)
      * TICK_S / 1500;
}

static gint64
measure (Transmitter *transmitter, double value, double scale, double noise)
{
  return lround ((value + noise * qd_random_normal (transmitter->rand)) / scale);
}

static void
send_power (Transmitter *transmitter, const Satellite *satellite, guint64 seconds)
{
  Bits packet;

  begin_packet (transmitter, &packet, APID_POWER, seconds);
  put (&packet, measure (transmitter, satellite->array_amps, 0.002, 0.03 * satellite->sunlight),
       12);
  put (&packet, measure (transmitter, satellite->battery_volts - 20, 0.004, 0.012), 12);
  put (&packet, measure (transmitter, satellite->panel_celsius, 0.0625, 0.25), 12);
  put (&packet, measure (transmitter, satellite->battery_celsius, 0.03125, 0.04), 12);
  put (&packet, measure (transmitter, 100 * satellite->charge, 0.02, 0), 13);
  put (&packet, satellite->sunlight > 0.5, 1);
  put (&packet, satellite->mode, 2);
  end_packet (transmitter, &packet);
}

static void
send_orbit (Transmitter *transmitter, guint64 seconds)
{
  const double angle = 2 * G_PI * ((double) seconds / ORBIT_S - 0.22),
               latitude = asin (sin (INCLINATION) * sin (angle));
  const double longitude = atan2 (cos (INCLINATION) * sin (angle), cos (angle))
                           - 2 * G_PI * seconds / QD_SECONDS_PER_DAY;
  Bits packet;

  begin_packet (transmitter, &packet, APID_ORBIT, seconds);
  put_float (&packet, latitude / QD_RADIANS_PER_DEGREE);
  put_float (&packet, remainder (longitude, 2 * G_PI) / QD_RADIANS_PER_DEGREE);
  put_float (&packet, 519 + 21.4 * sin (latitude) * sin (latitude) + 8 * cos (angle + 1));
  end_packet (transmitter, &packet);
}

static void
send_notice (Transmitter *transmitter, guint64 seconds)
{
  Bits packet;

  begin_packet (transmitter, &packet, APID_NOTICE, seconds);
  for (gsize i = 0; i < sizeof NOTICE; i++)
    put (&packet, NOTICE[i], 8);
  end_packet (transmitter, &packet);
}

/* An idle packet fills the last frame. */
static void
send_filler (Transmitter *transmitter)
{
  Bits packet = { 0 };

  put (&packet, QD_IDLE_APID << 16 | 3 << 14, 32);
  packet.n_bits = 8 * MAX (ZONE_BYTES - transmitter->queue->len, QD_PACKET_HEADER_BYTES + 1);
  end_packet (transmitter, &packet);
}

static void
write_capture (QdOutput *output, int scale)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1958);
  g_autoptr (GByteArray) queue = g_byte_array_new ();
  Transmitter transmitter = { output, rand, queue };
  Satellite satellite = {
    .battery_volts = 30, .charge = 0.84, .panel_celsius = 10, .battery_celsius = 14
  };

  for (guint64 seconds = 0; seconds < (guint64) scale * ORBITS_PER_CYCLE * ORBIT_S;
       seconds += TICK_S)
    {
      advance (&satellite, (double) seconds / ORBIT_S);
      if (seconds % ORBIT_S == 0)
        send_notice (&transmitter, seconds);
      send_power (&transmitter, &satellite, seconds);
      send_orbit (&transmitter, seconds);
    }
  send_filler (&transmitter);
}

GStrv
qd_telemetry_write_example (const char *folder, int scale, GError **error)
{
  g_auto (GStrv) paths = g_new0 (char *, 3);
  g_autoptr (QdOutput) capture = NULL, xtce = NULL;

  paths[0] = g_build_filename (folder, "synthetic-pass.cadu", NULL);
  paths[1] = g_build_filename (folder, "synthetic-pass.xtce.xml", NULL);
  if ((capture = qd_output_new (paths[0], error)) == NULL
      || (xtce = qd_output_new (paths[1], error)) == NULL)
    return NULL;

  write_capture (capture, scale);
  qd_output_write (xtce, dictionary, strlen (dictionary));
  return qd_output_commit_all ((QdOutput *[]){ capture, xtce }, 2, error) ? g_steal_pointer (&paths)
                                                                          : NULL;
}
