/* The functions of GDAL, for the files of this folder. It is loaded on first use, because it costs
 * more to start than most commands take. */

#pragma once

#include "qd-gis.h"
#include "qd-library.h"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#define QD_GDAL_CACHE_BYTES (32 << 20)
#define QD_GDAL_WORKING_BYTES (8 << 20)

/* clang-format off */
#define QD_GDAL_FUNCTIONS(X) \
  X (CPLCalloc) X (CPLErrorReset) X (CPLErrorSetState) X (CPLGetErrorHandlerUserData) \
  X (CPLGetLastErrorMsg) X (CPLGetLastErrorType) X (CPLHTTPSetFetchCallback) \
  X (CPLPopErrorHandler) X (CPLPushErrorHandlerEx) X (CPLQuietErrorHandler) \
  X (CPLSetConfigOption) X (CPLSetErrorHandler) X (VSIFCloseL) X (VSIFOpenL) X (VSIFWriteL) \
  X (VSIFree) X (VSIGetMemFileBuffer) X (VSIUnlink) X (VSIInstallPluginHandler) \
  X (VSIAllocFilesystemPluginCallbacksStruct) X (VSIFreeFilesystemPluginCallbacksStruct) \
  X (GDALAllRegister) X (GDALClose) X (GDALCreate) X (GDALDatasetCreateLayer) \
  X (GDALDatasetExecuteSQL) X (GDALDatasetGetLayer) X (GDALDatasetGetLayerByName) \
  X (GDALDatasetGetLayerCount) X (GDALDatasetRasterIOEx) X (GDALDatasetReleaseResultSet) \
  X (GDALGetDatasetDriver) X (GDALGetDriverByName) X (GDALGetDriverShortName) \
  X (GDALGetRasterBand) X (GDALOpenEx) X (GDALRasterIO) X (GDALSetCacheMax64) \
  X (GDALSetDescription) X (GDALSetGeoTransform) X (GDALSetMetadataItem) \
  X (GDALSetRasterNoDataValue) X (GDALSetRasterUnitType) X (GDALSetSpatialRef) \
  X (GDALGetDescription) X (GDALGetGeoTransform) X (GDALGetMaskBand) X (GDALGetMetadata) \
  X (GDALGetRasterCount) X (GDALGetRasterOffset) X (GDALGetRasterScale) X (GDALGetRasterXSize) \
  X (GDALGetRasterYSize) X (GDALGetSpatialRef) \
  X (CSLDestroy) X (GDALGetMetadataItem) X (GDALGetRasterNoDataValue) X (GDALDatasetGetRootGroup) \
  X (GDALGroupGetAttributes) X (GDALGroupGetGroupNames) X (GDALGroupGetMDArrayNames) \
  X (GDALGroupOpenGroup) X (GDALGroupOpenMDArray) X (GDALGroupRelease) \
  X (GDALAttributeGetName) X (GDALAttributeReadAsStringArray) X (GDALReleaseAttributes) \
  X (GDALDimensionGetName) X (GDALDimensionGetSize) X (GDALReleaseDimensions) \
  X (GDALExtendedDataTypeCreate) X (GDALExtendedDataTypeGetNumericDataType) \
  X (GDALExtendedDataTypeRelease) X (GDALMDArrayGetAttributes) X (GDALMDArrayGetDataType) \
  X (GDALMDArrayGetDimensions) X (GDALMDArrayGetNoDataValueAsDouble) X (GDALMDArrayGetOffset) \
  X (GDALMDArrayGetScale) X (GDALMDArrayGetUnit) X (GDALMDArrayRead) X (GDALMDArrayRelease) \
  X (OGR_G_Clone) X (OGR_G_ExportToIsoWkt) X (OGR_G_ForceTo) \
  X (OGR_FD_GetFieldCount) X (OGR_FD_GetFieldDefn) X (OGR_F_Create) X (OGR_F_Destroy) \
  X (OGR_F_GetFieldAsDouble) X (OGR_F_GetFieldAsString) X (OGR_F_GetFieldCount) \
  X (OGR_F_GetFieldDefnRef) X (OGR_F_GetGeometryRef) X (OGR_F_IsFieldSetAndNotNull) \
  X (OGR_F_SetFieldDouble) X (OGR_F_SetGeometryDirectly) X (OGR_Fld_Create) X (OGR_Fld_Destroy) \
  X (OGR_Fld_GetNameRef) X (OGR_Fld_GetType) X (OGR_GT_Flatten) X (OGR_GT_HasZ) \
  X (OGR_G_Centroid) X (OGR_G_CreateGeometry) X (OGR_G_DestroyGeometry) X (OGR_G_GetDimension) \
  X (OGR_G_GetGeometryCount) X (OGR_G_GetGeometryRef) X (OGR_G_GetGeometryType) X (OGR_G_GetX) \
  X (OGR_G_GetY) X (OGR_G_GetZ) X (OGR_G_Is3D) X (OGR_G_IsEmpty) X (OGR_G_SetPoints) \
  X (OGR_L_CommitTransaction) X (OGR_L_CreateFeature) X (OGR_L_CreateField) \
  X (OGR_L_GetFeatureCount) X (OGR_L_GetGeomType) X (OGR_L_GetLayerDefn) X (OGR_L_GetName) \
  X (OGR_L_GetNextFeature) X (OGR_L_GetSpatialRef) X (OGR_L_ResetReading) \
  X (OGR_L_StartTransaction) \
  X (OCTDestroyCoordinateTransformation) X (OCTNewCoordinateTransformation) X (OCTTransform) \
  X (OSRCloneGeogCS) X (OSRExportToWktEx) X (OSRGetAngularUnits) X (OSRGetAreaOfUse) \
  X (OSRGetAuthorityCode) X (OSRGetAuthorityName) X (OSRGetLinearUnits) X (OSRGetName) \
  X (OSRGetPrimeMeridian) X (OSRIsGeographic) X (OSRIsLocal) X (OSRIsProjected) \
  X (OSRNewSpatialReference) X (OSRRelease) X (OSRSetAxisMappingStrategy) X (OSRSetFromUserInput)

typedef struct { QD_GDAL_FUNCTIONS (QD_LIBRARY_POINTER) } QdGdalFunctions;
/* clang-format on */

/* Filled in by qd_gdal_load (). */
extern QdGdalFunctions gdal;

typedef void QdGdalDataset;
typedef void QdGdalSrs; /* a spatial reference system */

gboolean qd_gdal_load (GError **error);

void qd_gdal_close (gpointer dataset);

/* GDAL's reason for the last failure on this thread. Clears it. */
char *qd_gdal_take_message (void);

/* NULL if @text is NULL or names no system. Its axes are in the order x, y. */
QdGdalSrs *qd_gdal_new_srs (const char *text);
char *qd_gdal_export_wkt (QdGdalSrs *srs, const char *format);

/* NULL if @srs is NULL or a placeholder. */
QdCrs *qd_gdal_describe_srs (QdGdalSrs *srs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdGdalDataset, gdal.GDALClose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdGdalSrs, gdal.OSRRelease)
