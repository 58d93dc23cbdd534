<?xml version="1.0" encoding="UTF-8"?>
<SpaceSystem xmlns="http://www.omg.org/spec/XTCE/20180204" name="Craft">
<TelemetryMetaData>
<ParameterTypeSet>
<IntegerParameterType name="U5"><IntegerDataEncoding sizeInBits="5"/></IntegerParameterType>
<IntegerParameterType name="U11"><IntegerDataEncoding sizeInBits="11"/></IntegerParameterType>
<IntegerParameterType name="U32"><IntegerDataEncoding sizeInBits="32"/></IntegerParameterType>
<IntegerParameterType name="U8"><IntegerDataEncoding sizeInBits="8"/><DefaultAlarm minViolations="2"><StaticAlarmRanges><WarningRange maxInclusive="200"/></StaticAlarmRanges></DefaultAlarm></IntegerParameterType>
<FloatParameterType name="F32"><FloatDataEncoding sizeInBits="32"/></FloatParameterType>
<AbsoluteTimeParameterType name="Clock"><Encoding scale="0.5"><FloatDataEncoding sizeInBits="64"/></Encoding><ReferenceTime><Epoch>GPS</Epoch></ReferenceTime></AbsoluteTimeParameterType>
<StringParameterType name="Ended"><StringDataEncoding><SizeInBits><TerminationChar>00</TerminationChar></SizeInBits></StringDataEncoding></StringParameterType>
<StringParameterType name="Counted"><StringDataEncoding><SizeInBits><LeadingSize sizeInBitsOfSizeTag="8"/></SizeInBits></StringDataEncoding></StringParameterType>
<BinaryParameterType name="Blob"><BinaryDataEncoding><SizeInBits><DynamicValue><ParameterInstanceRef parameterRef="N"/><LinearAdjustment slope="3" intercept="-2"/></DynamicValue></SizeInBits></BinaryDataEncoding></BinaryParameterType>
<AggregateParameterType name="Pair"><MemberList><Member name="a" typeRef="U8"/><Member name="b" typeRef="F32"/></MemberList></AggregateParameterType>
<ArrayParameterType name="Pairs" arrayTypeRef="Pair"><DimensionList><Dimension><StartingIndex><FixedValue>0</FixedValue></StartingIndex><EndingIndex><DynamicValue><ParameterInstanceRef parameterRef="N"/></DynamicValue></EndingIndex></Dimension></DimensionList></ArrayParameterType>
</ParameterTypeSet>
<ParameterSet>
<Parameter name="HEAD" parameterTypeRef="U5"/>
<Parameter name="APID" parameterTypeRef="U11"/>
<Parameter name="REST" parameterTypeRef="U32"/>
<Parameter name="N" parameterTypeRef="U8"/>
<Parameter name="TIME" parameterTypeRef="Clock"/>
<Parameter name="NOTE" parameterTypeRef="Ended"/>
<Parameter name="TAG" parameterTypeRef="Counted"/>
<Parameter name="BLOB" parameterTypeRef="Blob"/>
<Parameter name="PAIR" parameterTypeRef="Pair"/>
<Parameter name="PAIRS" parameterTypeRef="Pairs"/>
</ParameterSet>
<ContainerSet>
<SequenceContainer name="Root" abstract="true"><EntryList><ParameterRefEntry parameterRef="HEAD"/><ParameterRefEntry parameterRef="APID"/><ParameterRefEntry parameterRef="REST"/></EntryList></SequenceContainer>
<SequenceContainer name="Part"><EntryList><ParameterRefEntry parameterRef="TAG"/></EntryList></SequenceContainer>
<SequenceContainer name="Body"><EntryList>
<ParameterRefEntry parameterRef="N"/>
<ParameterRefEntry parameterRef="TIME"/>
<ParameterRefEntry parameterRef="PAIR"/>
<ParameterRefEntry parameterRef="BLOB"><IncludeCondition><Comparison parameterRef="PAIR.a" comparisonOperator="&gt;" value="1"/></IncludeCondition></ParameterRefEntry>
<ContainerRefEntry containerRef="Part"><RepeatEntry><Count><FixedValue>2</FixedValue></Count><Offset><DynamicValue><ParameterInstanceRef parameterRef="PAIR.b"/></DynamicValue></Offset></RepeatEntry></ContainerRefEntry>
<ArrayParameterRefEntry parameterRef="PAIRS"/>
<ParameterRefEntry parameterRef="NOTE"><LocationInContainerInBits referenceLocation="containerEnd"><DynamicValue><ParameterInstanceRef parameterRef="N"/><LinearAdjustment slope="8"/></DynamicValue></LocationInContainerInBits></ParameterRefEntry>
</EntryList><BaseContainer containerRef="Root"><RestrictionCriteria><Comparison parameterRef="APID" comparisonOperator="&lt;" value="100"/></RestrictionCriteria></BaseContainer></SequenceContainer>
</ContainerSet>
</TelemetryMetaData>
</SpaceSystem>
