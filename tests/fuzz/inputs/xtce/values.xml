<SpaceSystem name="Craft">
<TelemetryMetaData>
<ParameterTypeSet>
<IntegerParameterType name="Head"><IntegerDataEncoding sizeInBits="48"/><ToString><NumberFormat numberBase="Hexadecimal"/></ToString></IntegerParameterType>
<EnumeratedParameterType name="Mode"><IntegerDataEncoding sizeInBits="8"/><EnumerationList><Enumeration value="0" label="OFF"/><Enumeration value="1" maxValue="9" label="ON"/></EnumerationList><DefaultAlarm><EnumerationAlarmList><EnumerationAlarm alarmLevel="critical" enumerationLabel="OFF"/></EnumerationAlarmList></DefaultAlarm></EnumeratedParameterType>
<BooleanParameterType name="Flag" oneStringValue="SET"><IntegerDataEncoding sizeInBits="1"/></BooleanParameterType>
<FloatParameterType name="Volts"><UnitSet><Unit>V</Unit></UnitSet><IntegerDataEncoding sizeInBits="16" encoding="twosComplement" byteOrder="leastSignificantByteFirst"><DefaultCalibrator><PolynomialCalibrator><Term exponent="0" coefficient="1.5"/><Term exponent="2" coefficient="0.01"/></PolynomialCalibrator></DefaultCalibrator><ContextCalibratorList><ContextCalibrator><ContextMatch><Comparison parameterRef="MODE" value="ON"/></ContextMatch><Calibrator><SplineCalibrator order="1" extrapolate="true"><SplinePoint raw="0" calibrated="2"/><SplinePoint raw="90" calibrated="-4"/></SplineCalibrator></Calibrator></ContextCalibrator></ContextCalibratorList></IntegerDataEncoding><ValidRange minInclusive="-5" maxExclusive="900"/><ContextAlarmList><ContextAlarm><ContextMatch><Comparison parameterRef="FLAG" value="SET"/></ContextMatch><AlarmMultiRanges><Range level="watch" rangeForm="inside" minExclusive="1"/></AlarmMultiRanges></ContextAlarm></ContextAlarmList></FloatParameterType>
<FloatParameterType name="Copy" baseType="Volts"/>
<FloatParameterType name="Watts"><IntegerDataEncoding sizeInBits="7" encoding="signMagnitude"><DefaultCalibrator><MathOperationCalibrator><ThisParameterOperand/><ParameterInstanceRefOperand parameterRef="VOLTS" useCalibratedValue="false"/><Operator>*</Operator><ValueOperand>2</ValueOperand><Operator>swap</Operator><Operator>/</Operator></MathOperationCalibrator></DefaultCalibrator></IntegerDataEncoding></FloatParameterType>
<FloatParameterType name="Old"><FloatDataEncoding encoding="MILSTD_1750A"><ByteOrderList><Byte byteSignificance="0"/><Byte byteSignificance="1"/><Byte byteSignificance="2"/><Byte byteSignificance="3"/></ByteOrderList></FloatDataEncoding></FloatParameterType>
<IntegerParameterType name="Digits"><IntegerDataEncoding sizeInBits="12" encoding="packedBCD"/></IntegerParameterType>
<AbsoluteTimeParameterType name="Days"><Encoding units="days"><IntegerDataEncoding sizeInBits="16"/></Encoding><ReferenceTime><Epoch>2000-01-01</Epoch></ReferenceTime></AbsoluteTimeParameterType>
<RelativeTimeParameterType name="Ticks"><Encoding units="ms" offset="3"><IntegerDataEncoding sizeInBits="32"/></Encoding><ReferenceTime><OffsetFrom parameterRef="DAYS"/></ReferenceTime></RelativeTimeParameterType>
<StringParameterType name="Word"><StringDataEncoding><SizeInBits><Fixed><FixedValue>32</FixedValue></Fixed><LeadingSize sizeInBitsOfSizeTag="8"/></SizeInBits></StringDataEncoding></StringParameterType>
<ArrayParameterType name="Table" arrayTypeRef="Digits"/>
</ParameterTypeSet>
<ParameterSet>
<Parameter name="HEAD" parameterTypeRef="Head"/>
<Parameter name="MODE" parameterTypeRef="Mode"><LongDescription>What it does</LongDescription></Parameter>
<Parameter name="FLAG" parameterTypeRef="Flag"/>
<Parameter name="VOLTS" parameterTypeRef="Copy"/>
<Parameter name="WATTS" parameterTypeRef="Watts"/>
<Parameter name="DAYS" parameterTypeRef="Days"/>
<Parameter name="TICKS" parameterTypeRef="Ticks"/>
<Parameter name="WORD" parameterTypeRef="Word"/>
<Parameter name="TABLE" parameterTypeRef="Table"/>
</ParameterSet>
<ContainerSet>
<SequenceContainer name="Root"><EntryList>
<ParameterRefEntry parameterRef="HEAD"/>
<ParameterRefEntry parameterRef="MODE"/>
<ParameterRefEntry parameterRef="FLAG"/>
<ParameterRefEntry parameterRef="VOLTS"/>
<ParameterRefEntry parameterRef="WATTS"/>
<ParameterRefEntry parameterRef="DAYS"/>
<ParameterRefEntry parameterRef="TICKS"/>
<ParameterRefEntry parameterRef="WORD"/>
<ArrayParameterRefEntry parameterRef="TABLE"><DimensionList><Dimension><EndingIndex><FixedValue>1</FixedValue></EndingIndex></Dimension><Dimension><EndingIndex><FixedValue>2</FixedValue></EndingIndex></Dimension></DimensionList></ArrayParameterRefEntry>
</EntryList></SequenceContainer>
</ContainerSet>
</TelemetryMetaData>
<SpaceSystem name="Payload"><TelemetryMetaData>
<ParameterSet><Parameter name="MODE" parameterTypeRef="../Old"/></ParameterSet>
<ContainerSet><SequenceContainer name="More"><EntryList><ParameterRefEntry parameterRef="MODE"/></EntryList><BaseContainer containerRef="/Craft/Root"><RestrictionCriteria><BooleanExpression><ORedConditions><Condition><ParameterInstanceRef parameterRef="VOLTS"/><ComparisonOperator>!=</ComparisonOperator><Value>0</Value></Condition></ORedConditions></BooleanExpression></RestrictionCriteria></BaseContainer></SequenceContainer></ContainerSet>
</TelemetryMetaData></SpaceSystem>
</SpaceSystem>
